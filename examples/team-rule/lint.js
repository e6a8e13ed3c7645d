import { lintFiles } from "aclint";
import { hasOwner } from "./has-owner.js";

const { findings } = await lintFiles(process.argv.slice(2), { rules: [hasOwner] });
for (const { file, line, rule, message } of findings) console.log(`${file}:${line} ${rule} ${message}`);
process.exitCode = findings.some(({ severity }) => severity === "error") ? 1 : 0;
