#!/usr/bin/env node
import { existsSync } from "node:fs";
import { VERSION } from "../../base/package.js";
import { listed, reasonOf } from "../../base/text/phrases.js";
import { loadLinter } from "./code-cache.js";
import { columns, type Command, type ExitStatus } from "./command.js";
import { print, say } from "./output.js";

/** Each is the default export of a file in commands/, loaded only when it is run. */
const COMMANDS: Record<string, string> = {
  "tools list": "List the tools that the agents in a folder can call",
  init: "Write a starting contract, or draft one from an agent's tools",
  explain: "Say what a rule checks and why, or list the rules",
  diff: "Show what authority a change adds or removes",
  trace: "Check an audit file or a trace against a contract",
  falsify: "Try to prove the guard and the enforcer false",
  approve: "Sign an approval for one action",
  "approvals list": "List the tool calls that wait for a person",
  "approvals show": "Show one request, with its exact arguments",
  "approvals approve": "Let a waiting call run once",
  "approvals reject": "Refuse a waiting call",
  "mcp list": "Print the tools of an MCP server",
  "mcp run": "Put an MCP server behind a contract",
  "identity new": "Create a signing identity",
  "identity show": "Show the identity's id and public key",
  "webhook serve": "Run a guarded Beacon inbox",
  "webhook send": "Sign an envelope and post it",
  "udp listen": "Receive guarded envelopes over UDP",
  "udp send": "Sign an envelope and send it over UDP",
};

/** These first words are usual names for a folder. Where no command follows, such a folder is linted. */
const FOLDER_NAMES = ["tools", "mcp", "approvals"];

const LINT = "Check contracts against the schema and the rules";
const VALIDATE = "Check syntax and schema only";

async function main(args: string[]): Promise<ExitStatus> {
  const [first = "", ...rest] = args;
  if (first === "--version" || first === "-V") {
    print(VERSION);
    return 0;
  }
  if (first === "lint") return runLinter(first, rest, LINT);
  if (first === "validate") return runLinter(first, rest, VALIDATE);
  if (first === "help") return main([...rest, "--help"]);

  const family = Object.entries(COMMANDS).filter(([name]) => name.split(" ")[0] === first);
  for (const [name, summary] of family) {
    const words = name.split(" ");
    if (!words.every((word, index) => word === args[index])) continue;
    const file = `./commands/${words.join("-")}.js`;
    const { default: command } = (await import(file)) as { default: Command };
    return command(args.slice(words.length), summary);
  }
  if (family.length > 0 && (rest[0] === "--help" || rest[0] === "-h")) {
    print(`Commands:\n${columns(family)}`);
    return 0;
  }
  if (family.length > 0 && !(FOLDER_NAMES.includes(first) && existsSync(first))) {
    const choices = family.map(([name]) => `aclint ${name}`);
    throw new Error(`use ${listed(choices, "or")}`);
  }
  const commands = Object.entries({ lint: `${LINT} (the default)`, validate: VALIDATE, ...COMMANDS });
  return runLinter(
    "lint",
    args,
    `Commands:\n${columns(commands)}\n\nEach has its own --help. --version prints the version.`,
  );
}

async function runLinter(name: "lint" | "validate", args: string[], introduction: string) {
  const { linter, saveCache } = loadLinter();
  const status = await linter[name](args, introduction);
  if (!args.includes("--help") && !args.includes("-h") && status !== 2) saveCache();
  return status;
}

main(process.argv.slice(2)).then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    say(reasonOf(error));
    process.exitCode = 2;
  },
);
