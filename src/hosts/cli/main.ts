#!/usr/bin/env node
// Node compiles this file anew on every run, so it only chooses what to load.
import { existsSync } from "node:fs";
import { loadLinter } from "./code-cache.js";
import { commandIn, familyOf, isHelpFlag } from "./command-list.js";
import type * as Dispatch from "./dispatch.js";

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
  if (!isForLinter(args)) {
    const file = "./dispatch.js";
    return ((await import(file)) as typeof Dispatch).dispatch(args);
  }
  const { linter, saveCache } = loadLinter();
  const status = await linter.run(args);
  if (!args.some(isHelpFlag) && status !== 2) saveCache();
  return status;
}

void main(process.argv.slice(2)).then((status) => (process.exitCode = status));
