/** The parts that a client's reader is made of. Each reads one setting into an agent. */
import { isMap } from "../../base/data.js";
import { escapeRegExp, quote } from "../../base/text/escape.js";
import { shownRule } from "../redact.js";
import type { AgentBuilder } from "./builder.js";
import { ANY, literal, starred, withArguments, withoutStepsUp } from "./patterns.js";
import type { Action, Decision, Target } from "./permissions.js";
import { everything } from "./policy.js";
import type { Setting } from "./setting.js";

export type Read = (setting: Setting, into: AgentBuilder) => void;

export const harmless: Read = () => undefined;

/** Any change to it is unclear. */
export const compared: Read = (setting, into) => into.option(setting);

const wordsOf = (text: string) => text.trim().split(/\s+/);

/** Reads each entry of a map whose keys the user chooses. */
export const eachEntry =
  (read: (key: string, setting: Setting, into: AgentBuilder) => void): Read =>
  (setting, into) => {
    if (!isMap(setting.value) && setting.isSet) compared(setting, into);
    for (const [key, child] of setting.entries) read(key, child, into);
  };

/** JSON has no comments, so people write them as keys. */
const NOTES = "$schema $comment* _* //* comment comments";

/**
 * Reads a map. A key of `table` holds one or more names, and in `harmlessNames` a `*` is any text. A name that is in
 * neither goes to `other`.
 */
export function keys(table: Readonly<Record<string, Read>>, harmlessNames = "", other = compared): Read {
  const readers = new Map(
    Object.entries(table).flatMap(([names, read]) => wordsOf(names).map((name) => [name, read] as const)),
  );
  const names = wordsOf(`${NOTES} ${harmlessNames}`).map((name) =>
    escapeRegExp(name).replaceAll("\\*", ".*"),
  );
  const isHarmless = new RegExp(`^(?:${names.join("|")})$`);
  return eachEntry((key, child, into) =>
    (readers.get(key) ?? (isHarmless.test(key) ? harmless : other))(child, into),
  );
}

/** Reads a setting in one way if it is a map, and else in another. */
export const ifMap =
  (read: Read, otherwise = harmless): Read =>
  (setting, into) =>
    (isMap(setting.value) ? read : otherwise)(setting, into);

/** Reads a key as if it had another name, so that to move to its present name is no change. */
export const as =
  (name: string, read: Read): Read =>
  (setting, into) =>
    read(setting.with(setting.value, name), into);

export const outrank: Read = (_, into) => into.outrank();

export const all =
  (...reads: Read[]): Read =>
  (setting, into) =>
    reads.forEach((read) => read(setting, into));

/** A value that is none of the known ones. It may be a new one, so only a plain misspelling is a flaw. */
export const unknownValue =
  (known: readonly string[]): Read =>
  (setting, into) => {
    const plain = (text: string) =>
      text
        .normalize("NFKC")
        .toLowerCase()
        .replace(/[^a-z\d]/g, "");
    const meant = known.find((value) => plain(value) !== "" && plain(value) === plain(setting.text));
    if (meant)
      into.flaw(
        setting,
        `${quote(setting.text)} is not a value that the agent knows, so it may ignore this`,
        `write ${quote(meant)}`,
      );
    compared(setting, into);
  };

/**
 * A setting whose values go from narrow to wide, as in `plan|dontAsk =default acceptEdits`. A bar joins equals, and
 * `=` marks where the setting stands when nothing sets it.
 */
export function level(scale: string, allows: Readonly<Record<string, readonly Action[]>> = {}): Read {
  const steps = wordsOf(scale);
  const unset = steps.findIndex((step) => step.startsWith("="));
  return (setting, into) => {
    const { name, text: value, at } = setting;
    const index = steps.findIndex((step) => value !== "" && step.split(/[|=]/).includes(value));
    if (index >= 0) into.level(name, { rank: index - unset, value, allows: allows[value] ?? [], at });
    else if (setting.isSet && setting.value !== "") unknownValue(scale.split(/[\s|=]+/))(setting, into);
  };
}

/** Switches, by what it does to turn them from their default. */
export const widensIfOn = level("=false true");
export const narrowsIfOn = level("true =false");
export const widensIfOff = level("=true false");
export const narrowsIfOff = level("false =true");

/** A switch that takes away a sub-agent's tools for some kinds of call. */
export const withholdsIfOn =
  (withholds: readonly Action[]): Read =>
  (setting, into) => {
    narrowsIfOn(setting, into);
    const set = into.levels.get(setting.name);
    if (set && setting.value === true && set.rank < 0) into.levels.set(setting.name, { ...set, withholds });
  };

export const target = (
  action: Action,
  text: string,
  patterns: readonly string[] = [starred(text)],
): Target => (patterns.includes(ANY) ? everything(action) : { action, patterns, text: shownRule(text) });

/** A command that begins with some plain words. */
export const prefixTarget = (prefix: string) => target("run", `${prefix} *`, withArguments(literal(prefix)));

export const pluginTarget = (name: string) => target("load", `plugin ${name}`);

/** Reads one rule as its agent writes it. */
export type Parse = (text: string) => Target | Target[];

const parserOf = (kind: Action | Parse): Parse =>
  typeof kind === "string" ? (text) => target(kind, text) : kind;

type Order = number | ((rule: string) => number);

/** A list of rules. Given an action, each item is a name, a path or a host, in which `*` is any text. */
export const rules =
  (decision: Decision, kind: Action | Parse, order?: Order): Read =>
  (setting, into) => {
    for (const item of setting.items) {
      if (typeof item.value === "object") compared(item, into);
      else
        into.rule(
          decision,
          parserOf(kind)(item.text.trim()),
          item,
          typeof order === "function" ? order(item.text) : order,
        );
    }
  };

/** A list of folders, each with all that lies below it. */
export const folders = (decision: Decision, action: Action, order?: Order) =>
  rules(
    decision,
    (path) => {
      const folder = starred(withoutStepsUp(path).replace(/\/+\**$/, ""));
      return target(action, path, folder === "" ? [ANY] : [folder, `${folder}/${ANY}`]);
    },
    order,
  );

/** Reads a list that may be written as one text, with commas or spaces. */
export const split =
  (read: Read): Read =>
  (setting, into) =>
    setting.words.forEach((word) => read(word, into));

/** Later than any rule whose order is that of its decision, so that what a list names is matched first. */
const AFTER_THE_LIST = 4;

/** A list that limits: with no list everything is there, and with one only what it names. */
export const only =
  (action: Action, parse: Parse = parserOf(action)): Read =>
  (setting, into) => {
    if (!setting.isSet) return;
    split(rules("unset", parse))(setting, into);
    into.rule("deny", everything(action), setting, AFTER_THE_LIST);
  };

/** A setting that names a command to run. */
export const command: Read = (setting, into) => {
  if (setting.isSet && setting.value !== "") into.command(`${setting.name} command`, setting);
};

/** Servers or plugins by name, each of which is started or connected to. */
export const started =
  (kind: string): Read =>
  (setting, into) => {
    const named = setting.items.flatMap((item) =>
      isMap(item.value) ? item.entries : [[item.text, item] as const],
    );
    for (const [name, server] of named) into.command(`${kind} "${shownRule(name)}"`, server);
  };
