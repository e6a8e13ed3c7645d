import { existsSync } from "node:fs";
import { starter } from "../../../contract/starter.js";
import { parseYaml } from "../../../base/source/yaml.js";
import { quote } from "../../../base/text/escape.js";
import { replaceFile } from "../../../repository/files.js";
import { defineCommand, type ExitStatus } from "../command.js";
import { say } from "../output.js";

export default defineCommand({
  usage: "init [options] [FILE]",
  operands: [0, 1],
  flags: {
    name: { value: "NAME", help: "The agent's name (default: my-agent)" },
    domain: { value: "DOMAIN", help: "The field that it works in" },
    "spec-version": { choices: ["1.2", "1.1", "1"], help: "The version of the contract format" },
    force: { help: "Replace the file if it exists" },
  },
  async run(
    { name = "my-agent", domain, "spec-version": version, force },
    [file = "contract.yaml"],
  ): Promise<ExitStatus> {
    if (name.trim() === "") throw new Error("--name may not be empty");
    if (!force && existsSync(file)) throw new Error(`${quote(file)} exists; --force replaces it`);
    const yaml = starter(version, name, domain);
    const asJson = () => `${JSON.stringify(parseYaml(yaml).documents[0]?.value, null, 2)}\n`;
    await replaceFile(file, file, /\.json$/i.test(file) ? asJson() : yaml);
    say(`wrote ${file}; edit it, then check it with aclint`);
    return 0;
  },
});
