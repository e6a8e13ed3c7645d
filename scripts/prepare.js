// npm runs this after an install in a clone, and before it packs one.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// All output goes to stderr: pre-commit takes the whole stdout of `npm pack` for the tarball's name.
const run = (command) => execSync(command, { stdio: ["inherit", process.stderr, process.stderr] });

// A global install from git, which is how pre-commit gets a hook, leaves the clone without the build's tools.
if (!existsSync("node_modules")) {
  // Otherwise npm reports success, and leaves a link to the clone that it has deleted.
  if (process.env.npm_config_global && !process.env.npm_config_install_links) {
    throw new Error("To install aclint globally from git, add --install-links.");
  }
  run("npm ci --no-global --location=project --include=dev --ignore-scripts");
}
run("npm run build");
