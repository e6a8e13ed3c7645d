import { existsSync } from "node:fs";
import { getInput, getMultilineInput } from "@actions/core";
import { SEVERITIES } from "../../check/rule.js";
import { quote } from "../../base/text/escape.js";
import { listed } from "../../base/text/phrases.js";

export type Inputs = ReturnType<typeof readInputs>;

/** An expression that comes to nothing gives an empty input, which counts as the default. */
export function readInputs() {
  const optional = (name: string) => getInput(name) || undefined;
  return {
    // A line may list several paths, unless it is one path that has spaces in it.
    paths: getMultilineInput("paths").flatMap((line) =>
      existsSync(line) ? line : (line.match(/\S+/g) ?? []),
    ),
    failOn: choice("fail-on", [...SEVERITIES, "never"]),
    config: optional("config"),
    baseline: optional("baseline"),
    harness: choice("harness", ["true", "false"]) === "true",
    harnessUrl: optional("harness-url"),
    harnessModule: optional("harness-module"),
    harnessAllowRemote: choice("harness-allow-remote", ["false", "true"]) === "true",
    diffBase: optional("diff-base"),
    compareTools: choice("compare-tools", ["true", "false"]) === "true",
    failOnWidening: choice("fail-on-widening", ["false", "true"]) === "true",
    wideningLabel: optional("widening-label"),
  };
}

/** The first choice is the default. */
function choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice {
  const given = getInput(name);
  const chosen = choices.find((one) => given === "" || one === given.toLowerCase());
  if (chosen === undefined)
    throw new Error(`the input ${name} must be ${listed(choices, "or")}, not ${quote(given)}`);
  return chosen;
}
