// CEL over a call's arguments: an approval's condition, and a tool's `allow_if` and measures.
import type { ASTNode } from "@marcbachmann/cel-js";
import { isPlainObject } from "../base/options/plain-data.js";
import { CEL_WORDS, check, type Flaw, type Use } from "./cel/check.js";
import { compileTree } from "./cel/compile.js";
import { samplesFor } from "./cel/constant.js";
import { EvaluationError } from "./cel/errors.js";
import type { FollowLinks } from "./cel/places.js";
import { argumentsIn } from "./cel/names.js";
import { childrenOf, isArgument, isCallOf, nodesOf, numberIn, print } from "./cel/tree.js";
import { asBoolean, kindOf } from "./cel/values.js";

/** An expression's value for some arguments, or why it has none. The reason holds no argument's value. */
export type Evaluation = { readonly value: unknown } | { readonly error: string };
export type Program = (args: unknown, user?: string) => Evaluation;

/** Whether a call with these arguments needs no approval. `onError` hears why the condition had no value. */
export type Waiver = (args: unknown, user?: string, onError?: (error: string) => void) => boolean;

/** Compiles an approval's condition, or gives nothing if it can never be evaluated. Only a clean `false` waives. */
export function compileCondition(condition: string, followLinks?: FollowLinks): Waiver | undefined {
  const checked = check(condition, "test");
  if (checked.flaw) return undefined;
  const program = programOf(checked.tree, "test", followLinks);
  return (args, user, onError) => {
    const result = program(args, user);
    if ("error" in result) onError?.(result.error);
    return "value" in result && result.value === false;
  };
}

/** Compiles an `allow_if` or a measure. Any number that it gives is a JavaScript number. */
export function compileExpression(source: string, use: Use, followLinks?: FollowLinks): Program {
  const checked = check(source, use);
  if (!checked.flaw) return programOf(checked.tree, use, followLinks);
  return () => ({ error: checked.flaw.cause });
}

function programOf(tree: ASTNode, use: Use, followLinks?: FollowLinks): Program {
  let evaluate: ReturnType<typeof compileTree> | undefined;
  return (args, user) => {
    if (!isPlainObject(args)) return { error: "the arguments are not a map of plain data" };
    try {
      const value = (evaluate ??= compileTree(tree, followLinks))(args, user);
      if (use === "test") return { value: asBoolean(value) };
      return { value: kindOf(value) === "a number" ? Number(value) : value };
    } catch (error) {
      // Any other error, such as a getter's, may quote a value.
      if (!(error instanceof EvaluationError)) return { error: "the arguments cannot be read" };
      return { error: error.place === undefined ? error.message : `in ${error.place}, ${error.message}` };
    }
  };
}

/** An argument, or a field of one. The group is the argument's name. */
const ARGUMENT = String.raw`([a-z]\w*)(?:\.(?!(?:true|false|null|in)\b)[a-z]\w*){0,9}`;

/** The commonest expressions: `order.total > 1000`, `within(path, "/srv")` and the measure `order.total`. */
const PLAIN = {
  test: new RegExp(
    String.raw`^(?:${ARGUMENT} *[<>]=? *(?:0|[1-9]\d{0,14})(?:\.\d+)?|within\(${ARGUMENT}, *"/[\w./-]*"\))$`,
  ),
  measure: new RegExp(`^${ARGUMENT}$`),
};

/** Why an expression can never be evaluated. A plain one is passed without the cost of setting CEL up. */
export function flawOf(source: string, use: Use): Flaw | undefined {
  const [, compared, name = compared] = PLAIN[use].exec(source) ?? [];
  return name !== undefined && !CEL_WORDS.has(name) ? undefined : check(source, use).flaw;
}

/** What a test answers whatever the arguments' values, if it is sure to be constant. */
export function constantAnswerOf(source: string): boolean | undefined {
  if (PLAIN.test.test(source)) return undefined;
  const checked = check(source, "test");
  if (checked.flaw) return undefined;
  const program = programOf(checked.tree, "test");
  const results = samplesFor(checked.tree)?.map((args) => program(args));
  const [answer, ...others] = new Set(
    results?.map((result) => ("value" in result ? result.value : undefined)),
  );
  return typeof answer === "boolean" && others.length === 0 ? answer : undefined;
}

/** One spelling for expressions that differ only in layout. Two that can be evaluated share it only if their trees are equal. */
export function canonicalExpression(source: string, use: Use): string {
  const checked = check(source, use);
  return checked.flaw ? source.trim().replace(/\s+/g, " ") : print(checked.tree);
}

/** `amount > 1000`, however it is spaced, bracketed or turned round. */
export interface Threshold {
  readonly argument: string;
  /** Whether approval is needed above the value or below it. */
  readonly side: "above" | "below";
  readonly inclusive: boolean;
  readonly value: number;
}

export function thresholdOf(condition: string): Threshold | undefined {
  const checked = check(condition, "test");
  const tree = checked.flaw ? undefined : checked.tree;
  if (tree?.op !== "<" && tree?.op !== "<=" && tree?.op !== ">" && tree?.op !== ">=") return undefined;
  const [left, right] = tree.args;
  const [argument, value] = isArgument(left) ? [left, numberIn(right)] : [right, numberIn(left)];
  if (!isArgument(argument) || value === undefined) return undefined;
  const side = tree.op.startsWith(">") === (argument === left) ? "above" : "below";
  return { argument: print(argument), side, inclusive: tree.op.endsWith("="), value };
}

/** The arguments that an expression names, and whether it asks with `has` if each is there. */
export function argumentsOf(source: string, use: Use): { name: string; isOptional: boolean }[] {
  const checked = check(source, use);
  if (checked.flaw) return [];
  const asked = nodesOf(checked.tree).filter((node) => isCallOf("has", node));
  const optional = new Set(asked.flatMap((node) => childrenOf(node).flatMap((field) => argumentsIn(field))));
  return [...new Set(argumentsIn(checked.tree))].flatMap((name) =>
    name === undefined || name === "args" || (CEL_WORDS.has(name) && !source.includes(`args.${name}`))
      ? []
      : { name, isOptional: optional.has(name) },
  );
}
