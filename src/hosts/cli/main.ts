#!/usr/bin/env node
// Node compiles this file anew on every run, so it only chooses what to load.
import { existsSync } from "node:fs";
import { tuneForLongSearch } from "../../base/long-search.js";
import { bundlesFor } from "./bundles.js";
import { commandIn, familyOf, isHelpFlag } from "./command-list.js";

interface Entry {
  run(args: string[]): Promise<number>;
}

/** These first words are usual names for a folder. Where no command follows, such a folder is linted. */
const FOLDER_NAMES = ["agents", "tools", "mcp", "approvals"];

function isForLinter(args: readonly string[]): boolean {
  const [first = "", second] = args;
  const [command] = commandIn(args) ?? [];
  if (command !== undefined) return command === "lint" || command === "validate";
  if (familyOf(first).length > 0)
    return FOLDER_NAMES.includes(first) && existsSync(first) && !isHelpFlag(second);
  return first !== "--version" && first !== "-V";
}

async function main(args: string[]): Promise<number> {
  if (args[0] === "help") return main([...args.slice(1), "--help"]);
  const [command] = commandIn(args) ?? [];
  if (command === "falsify") {
    const file = "./falsify.js";
    return ((await import(file)) as Entry).run(args);
  }
  const { load, saveCaches } = bundlesFor(command?.replace(" ", "-") ?? "lint");
  tuneForLongSearch(saveCaches);
  const status = await (load(isForLinter(args) ? "./linter.cjs" : "./dispatch.cjs") as Entry).run(args);
  // A run that did none of the command's work would leave a cache of little use.
  if (!args.some(isHelpFlag) && status !== 2) saveCaches();
  return status;
}

void main(process.argv.slice(2)).then((status) => (process.exitCode = status));
