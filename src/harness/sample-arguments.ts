// Arguments worth trying on a tool, made from the names and literals in its expressions.
import type { ASTNode } from "@marcbachmann/cel-js";
import { type Data, isMap, valueAt } from "../base/data.js";
import { CEL_WORDS, check, type Use } from "../contract/cel/check.js";
import { MACROS } from "../contract/cel/macros.js";
import { childrenOf, literalText, nodesOf } from "../contract/cel/tree.js";

/** The values to try for each argument, or field of one. The key is its path, as JSON. */
export type Candidates = Map<string, Set<unknown>>;

const MAX_COMBINATIONS = 2000;
const MAX_VALUES = 40;
const MAX_ARGUMENTS = 12;
const CONNECTIVES = new Set(["&&", "||", "!_", "?:"]);
const OTHER_TEXT = "aclint-probe";
/** Reserved, so that it names no machine. */
const OTHER_HOST = "aclint.invalid";

export function addCandidates(into: Candidates, path: readonly string[], values: readonly unknown[]): void {
  const key = JSON.stringify(path);
  if (!into.has(key) && into.size >= MAX_ARGUMENTS) return;
  into.set(key, new Set([...(into.get(key) ?? []), ...values].slice(0, MAX_VALUES)));
}

/** Gives each argument the values that its own comparison suggests, after `extra`. */
export function addCandidatesFrom(
  into: Candidates,
  source: string,
  use: Use,
  extra: readonly unknown[] = [],
): void {
  const checked = check(source, use);
  const parts = checked.flaw ? [] : [checked.tree];
  for (const part of parts) {
    if (CONNECTIVES.has(part.op)) parts.push(...childrenOf(part));
    else for (const path of pathsIn(part)) addCandidates(into, path, valuesFor(part, extra));
  }
}

/** Calls made of the candidates, up to a bound. */
export function* combinations(candidates: Candidates): Generator<Data> {
  const choices = [...candidates].map(([key, values]) => ({ key, values: [...values] }));
  const total = choices.reduce((product, { values }) => product * values.length, 1);
  // Counting would never reach the later arguments' values, so a large space is sampled.
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647);
  for (let index = 0; index < Math.min(total, MAX_COMBINATIONS); index++) {
    let [args, rest]: [Data, number] = [{}, index];
    for (const { key, values } of choices) {
      const position = total > MAX_COMBINATIONS && index > 0 ? random() : rest;
      args = withValue(args, pathOf(key), values[position % values.length]);
      rest = Math.floor(rest / values.length);
    }
    yield args;
  }
}

/** Calls that differ from `base` in one argument: left out, of another type, or with another value. */
export function* variations(base: Data, candidates: Candidates): Generator<Data> {
  for (const [key, values] of candidates) {
    const path = pathOf(key);
    for (const value of [undefined, [valueAt(base, path) ?? null], null, ...values])
      yield withValue(base, path, value);
  }
}

const pathOf = (key: string) => JSON.parse(key) as string[];

function withValue(args: unknown, [key = "", ...rest]: readonly string[], value: unknown): Data {
  const { [key]: old, ...others } = isMap(args) ? args : {};
  const part = rest.length > 0 ? withValue(old, rest, value) : value;
  return part === undefined ? others : { ...others, [key]: part };
}

/** The arguments that a node reads: `order.total` is `["order", "total"]`. */
function pathsIn(node: ASTNode): string[][] {
  const path = namesOf(node);
  if (path && CEL_WORDS.has(path[0] ?? "")) return [];
  if (path) return [path[0] === "args" && path.length > 1 ? path.slice(1) : path];
  const variable = node.op === "rcall" && MACROS.has(node.args[0]) ? node.args[2][0]?.args : undefined;
  return childrenOf(node)
    .flatMap(pathsIn)
    .filter(([name]) => name !== variable);
}

function namesOf(node: ASTNode): string[] | undefined {
  if (node.op === "id") return [node.args];
  if (node.op !== "." && node.op !== "[]") return undefined;
  const [owner, key] = [namesOf(node.args[0]), node.op === "." ? node.args[1] : literalText(node.args[1])];
  return owner && key !== undefined ? [...owner, key] : undefined;
}

/** Values on both sides of a comparison's literals, with the usual ways round `within` and `host`. */
function valuesFor(comparison: ASTNode, extra: readonly unknown[]): unknown[] {
  const nodes = nodesOf(comparison);
  const called = new Set(
    nodes.flatMap((node) => (node.op === "call" || node.op === "rcall" ? node.args[0] : [])),
  );
  const around = (literal: unknown): unknown[] => {
    if (typeof literal === "number" || typeof literal === "bigint")
      return [0, -1, 1].map((step) => Number(literal) + step);
    if (typeof literal !== "string") return [];
    if (called.has("within"))
      return [`/${OTHER_TEXT}`, `/../${OTHER_TEXT}`, "-other"].map((end) => literal + end);
    if (called.has("host"))
      return ["", `.${OTHER_HOST}`, `@${OTHER_HOST}`].map((end) => `https://${literal}${end}/`);
    return [literal];
  };
  const written = [...extra, ...nodes.flatMap((node) => (node.op === "value" ? around(node.args) : []))];
  const values = written.length > 0 ? [...written, 1, OTHER_TEXT] : [true, false, 1, 0, OTHER_TEXT];
  const takesList =
    nodes.some(({ op }) => op === "in" || op === "[]") ||
    [...called].some((name) => name === "size" || MACROS.has(name));
  return takesList ? [...values, ...values.map((value) => [value]), []] : values;
}
