/** Collects what says something of a tool's effect: its description, its hints, and what its body calls. */
import type { Clues } from "../effect.js";
import { readBody } from "./body.js";
import { branchesOf } from "./evaluate/branches.js";
import { option } from "./evaluate/members.js";
import { Solver } from "./evaluate/predicates.js";
import {
  type Class,
  type Closure,
  type Known,
  NOTHING,
  optionsOf,
  type Test,
  undecorated,
  union,
  type Value,
} from "./evaluate/values.js";
import { textOf } from "./framework.js";

/** The keys and methods under which frameworks keep the code that a tool runs. */
export const BODY_KEYS =
  "execute handler func fn async_fn function coroutine _run _call _arun run run_async forward call invoke callback".split(
    " ",
  );

const codeIn = (value: Value) =>
  optionsOf(value)
    .flatMap(undecorated)
    .find((known) => known.kind === "function" || known.kind === "class");

const implementations = new WeakMap<Known, Closure | Class | undefined>();

/** The function or class that a tool runs, where its definition shows one. */
export function implementationOf(value: Known): Closure | Class | undefined {
  if (!implementations.has(value)) {
    const given = value.kind === "call" ? (value.decorates ?? union(value.args)) : value;
    implementations.set(value, codeIn(given) ?? codeIn(option(value, ...BODY_KEYS)));
  }
  return implementations.get(value);
}

/** Whether a test compares two constants, and so has only one outcome. */
function outcomeOf({ value }: Test): boolean | undefined {
  if (value.kind !== "opaque" || !/^[=!]==?$/.test(value.name)) return undefined;
  const [left, right] = (value.operands ?? [])
    .map((operand) => optionsOf(operand))
    .map(([only, other]) => (other ? undefined : only));
  return left?.kind === "literal" && right?.kind === "literal"
    ? (left.value === right.value) === value.name.startsWith("=")
    : undefined;
}

function hint(owner: Value, ...names: string[]): boolean | undefined {
  const [only, ...others] = branchesOf(option(owner, ...names))
    .filter(([, met]) =>
      new Solver().waysOf(met).some((way) => way.every(({ test, holds }) => outcomeOf(test) !== !holds)),
    )
    .map(([known]) => known);
  return only?.kind === "literal" && typeof only.value === "boolean" && others.length === 0
    ? only.value
    : undefined;
}

function descriptionOf(value: Known): string | undefined {
  return (
    textOf(
      option(value, "description", "desc", "description_override", "toolDescription", "tool_description"),
    ) ??
    textOf(option(option(value, "function"), "description")) ??
    // server.tool("peek", "Looks inside", ...)
    textOf(value.kind === "call" ? value.args[1] : NOTHING)
  );
}

export function cluesOf(value: Known): Omit<Clues, "name"> {
  const code = implementationOf(value);
  const doc = code?.node.doc?.();
  const hints = union([value, option(value, "annotations"), option(option(value, "mcp"), "annotations")]);
  const className = value.kind === "dict" ? value.instanceOf?.node.name?.name : undefined;
  const aliases = [
    code?.node.name?.name,
    className,
    textOf(option(value, "id")),
    value.kind === "opaque" ? value.name : undefined,
  ];
  return {
    description: descriptionOf(value) ?? doc,
    hints: {
      readOnly: hint(hints, "readOnlyHint", "read_only_hint"),
      destructive: hint(hints, "destructiveHint", "destructive_hint"),
    },
    aliases: aliases.filter((alias): alias is string => alias !== undefined && !BODY_KEYS.includes(alias)),
    ...(code?.kind === "function" && readBody(code, doc)),
  };
}
