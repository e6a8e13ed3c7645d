#!/usr/bin/env node
import { reasonOf } from "../text/phrases.js";
import type { Command } from "./command.js";
import { say } from "./output.js";

/** Each is the default export of a file in commands/, loaded only when it is run. */
const COMMANDS: Record<string, string> = {
  init: "Write a starting contract",
  explain: "Say what a rule checks and why, or list the rules",
  diff: "Show what authority a change adds or removes",
  trace: "Check a recorded trace against a contract",
  falsify: "Try to prove the guard and the enforcer false",
  approve: "Sign an approval for one action",
  "identity new": "Create a signing identity",
  "identity show": "Show the identity's id and public key",
  "webhook serve": "Run a guarded Beacon inbox",
  "webhook send": "Sign an envelope and post it",
  "udp listen": "Receive guarded envelopes over UDP",
  "udp send": "Sign an envelope and send it over UDP",
};

async function main(args: string[]) {
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const words = name.split(" ");
    if (!words.every((word, index) => word === args[index])) continue;
    const file = `./commands/${words.join("-")}.js`;
    const { default: command } = (await import(file)) as { default: Command };
    return command(args.slice(words.length), summary);
  }
  throw new Error("unknown command");
}

main(process.argv.slice(2)).then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    say(reasonOf(error));
    process.exitCode = 2;
  },
);
