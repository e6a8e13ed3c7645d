// `npm run bench` runs every benchmark; `npm run bench -- lint guard` only those named.
import { spawnSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";

const named = process.argv.slice(2);

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
for (const name of named.length > 0
  ? named
  : ["lint", "scaling", "repository", "tools", "enforcer", "guard", "gateway"]) {
  console.log(`## ${name}\n`);
  const { status } = spawnSync(process.execPath, ["--expose-gc", join(import.meta.dirname, `${name}.js`)], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
  console.log();
}
