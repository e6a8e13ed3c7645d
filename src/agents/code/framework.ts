/** What a framework's file says, and the few questions that it can ask of a value. */
import type { Effect, McpServer } from "../model.js";
import { elementsOf, entriesOf, option, stringsOf } from "./evaluate/members.js";
import { isExternal, NOTHING, optionsOf, undecorated, union } from "./evaluate/values.js";
import type { Call, Dict, Known, Origin, Value } from "./evaluate/values.js";

export { elementsOf, entriesOf, option, stringsOf } from "./evaluate/members.js";
export { type Call, type Dict, listOf, NOTHING, optionsOf, union, type Value } from "./evaluate/values.js";

/** The setting that holds a call until a person agrees. */
export interface Approval {
  readonly flag: string;
  /** Code decides for each call. */
  readonly isConditional?: boolean;
}

/** One tool. Its description, hints and body are read from the call or object that defines it. */
export interface Definition {
  /** If there is none, the tool goes by its function, or else by the variable that holds it. */
  readonly name?: Value | string;
  readonly approval?: Approval;
  /** For a tool whose code is not in the repository. */
  readonly effect?: Effect;
  /** The server, agent or toolset that it is declared on. */
  readonly owner?: Value;
  /** Who gets it by the mere declaration. */
  readonly agent?: string;
  /** Only its shape says that it is a tool, so any firmer sighting of the same tool replaces it. */
  readonly isGuess?: boolean;
  /** Other things have that shape too, so it counts only in a package that talks to a model. */
  readonly needsModel?: boolean;
}

/** Some tools together, and what happens to them there. */
export interface Toolset {
  readonly tools: Value;
  /** They are an object whose keys are their names. */
  readonly isKeyed?: boolean;
  readonly rename?: (name: string) => string;
  /** The flag that holds a tool here. `false` lifts the tool's own. */
  readonly approval?: (name: string) => Approval | false | undefined;
  /** The definition for a tool that is listed as a mere string. */
  readonly builtIn?: (name: string) => Definition | undefined;
}

export interface Attachment extends Toolset {
  /** None if the call only passes the tools on. */
  readonly agent: string | undefined;
  /** What the agent gets with no entry in its list, such as by a flag. */
  readonly granted?: readonly Definition[];
  /** They only shape the model's answer, and so are not tools at all. */
  readonly isOutputFormat?: boolean;
}

/** A place where tools come from outside the repository. */
export interface Opening {
  readonly reason: string;
  readonly key: string;
  readonly at?: Origin;
  readonly server?: McpServer;
  /** Calls that are only a part of this one, such as its transport. */
  readonly parts?: readonly Known[];
}

/** Ready-made tools, by the name that code uses: the name that the model sees, and the effect. */
export type Library = Readonly<Record<string, readonly [name: string, effect?: Effect]>>;

type Matcher<Subject, Result> = (
  subject: Subject,
) => Result | readonly (Result | false | undefined)[] | false | undefined;

export interface Framework {
  readonly id: string;
  /**
   * Matches the path of whatever comes from its packages, such as `ai.tool`. Its matchers are shown only those
   * calls. With no packages, they are shown every call that no other framework knows.
   */
  readonly packages?: RegExp;
  /** Methods that are its own even on an object of unknown origin. */
  readonly methods?: RegExp;
  /** Words that mark its code where "tool" and "mcp" may not appear. */
  readonly words?: RegExp;
  readonly library?: Library;
  /** How it turns a written name into the one that the model sees. */
  readonly normalise?: (name: string, source: { readonly isPython: boolean }) => string;
  /** A call or decorator that defines tools. A subclass of one of its `…Tool` classes needs no matcher. */
  readonly tool?: Matcher<Call, Definition>;
  /** An object or instance that defines tools, wherever it stands. */
  readonly object?: Matcher<Dict, Definition>;
  /** An object or call that is a tool only when it stands in an agent's list. */
  readonly entry?: (entry: Dict | Call) => Definition | undefined;
  readonly toolset?: Matcher<Call, Toolset>;
  readonly agent?: Matcher<Call, Attachment>;
  readonly open?: Matcher<Call, Opening>;
}

export const isNamed = (call: Known, ...names: string[]) => isExternal(call) && names.includes(call.name);

export const has = (owner: Value | undefined, ...names: string[]) =>
  optionsOf(option(owner, ...names)).length > 0;

export const textOf = (value: Value | undefined) => stringsOf(value ?? NOTHING)[0]?.value;

/** An argument, by its position or by its keyword. */
export const argument = (call: Call, index: number, ...names: string[]) =>
  call.args[index] ?? option(call.keywords, ...names);

/** The object that a method was called on. */
export const receiverOf = (call: Call): Value =>
  (call.parent?.kind === "opaque" && call.parent.parent) || NOTHING;

/** The `name` option, or else a first argument that is a string. */
export function nameOf(call: Call, ...keys: string[]): Value {
  const name = option(call, ...keys, "name");
  const first = call.args[0] ?? NOTHING;
  return name === NOTHING && (call.decorates ? optionsOf(first) : stringsOf(first)).length > 0 ? first : name;
}

/** What a function gives. Any other value is itself. */
export function resultOf(value: Value): Value {
  const results = optionsOf(value)
    .flatMap(undecorated)
    .map((known) => (known.kind === "function" ? known.invoke(undefined, known.self, known) : known));
  return union(results);
}

/** Whether a flag, or a function in its place, can be true. */
export const isOn = (flag: Value) =>
  optionsOf(resultOf(flag)).some((known) => known.kind !== "literal" || known.value);

/** The approval that a setting asks for, if it can ask for any. */
export function approvalBy(flag: string, setting: Value): Approval | undefined {
  const isFixed = (known: Known) => (known.kind === "literal" ? known.value : known.kind === "dict");
  return isOn(setting) ? { flag, isConditional: !optionsOf(resultOf(setting)).every(isFixed) } : undefined;
}

/** The approval from the first of some options that asks for one. */
export const flagOf = (owner: Value, ...flags: string[]) =>
  flags.map((flag) => approvalBy(flag, option(owner, flag))).find(Boolean);

/** An agent's own name, or else that of the variable or function that holds it. */
export function agentName(agent: Value, ...keys: string[]): string {
  const [known] = optionsOf(agent);
  if (!known || !("span" in known)) return "agent";
  const [name, ...others] = keys.length > 0 ? stringsOf(option(known, ...keys)) : [];
  if (name && others.length === 0) return name.value;
  const holder = known.kind === "literal" ? undefined : (known.variable ?? known.within);
  return holder?.name ?? "agent";
}

/**
 * An agent and each that it can pass the conversation to, directly or through others. Whoever talks to the
 * first can reach the tools of them all, so they all count as given to it.
 */
export function withHandoffs(agent: Call, ...keys: string[]): Call[] {
  const reached = new Set([agent]);
  for (const one of reached) {
    // handoff(billing, on_handoff=log)
    const targets = isNamed(one, "handoff", "realtime_handoff")
      ? [argument(one, 0, "agent")]
      : elementsOf(option(one, ...keys), one);
    for (const target of optionsOf(union(targets))) {
      // An agent outside a contract's sources answers to a contract of its own.
      if (target.kind === "call" && target.source.isSearched) reached.add(target);
    }
  }
  return [...reached];
}

/** For a call such as `streamText`, whose variable holds an answer and not an agent. */
export const callerName = (call: Call) => call.within?.name ?? "agent";

export const hasUnknownSpread = (object: Value) =>
  optionsOf(object).some((known) =>
    entriesOf(known.kind === "call" ? (known.keywords ?? NOTHING) : known).some(
      ({ key }) => key.kind === "opaque",
    ),
  );

/** The strings in a list, if they are all that it can hold. */
export function namesIn(list: Value, at: Origin): Value[] {
  const isList = optionsOf(list).every(({ kind }) => kind === "list");
  const names = isList ? optionsOf(union(elementsOf(list, at))) : [];
  return names.every(({ kind }) => kind === "literal") ? names : [];
}

export function unknownToolkit(name: string): Opening {
  return { reason: `the tools of ${name} are not known`, key: `toolkit ${name}` };
}
