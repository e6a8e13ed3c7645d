// A strict evaluator over cel-js's syntax tree. CEL itself says `false` to `["prod"] == "prod"`, which would
// let a caller waive an approval by choosing a type. Here each operation takes like types or fails.
import type { ASTNode } from "@marcbachmann/cel-js";
import { type Data, isList } from "../../base/data.js";
import { shorten } from "../../base/text/escape.js";
import { argumentNamed } from "./arguments.js";
import { arithmetic, negate } from "./arithmetic.js";
import { EvaluationError } from "./errors.js";
import { type Context, functionNamed } from "./functions.js";
import { MACROS, settle } from "./macros.js";
import type { FollowLinks } from "./places.js";
import { constant, CONSTANTS } from "./standard.js";
import { spend, spendOnReading, type StepCount } from "./steps.js";
import { callsUser, childrenOf, literalsOf, nodesOf, print } from "./tree.js";
import {
  asBoolean,
  contains,
  equal,
  keysOf,
  kindOf,
  LiteralMap,
  lookUp,
  order,
  ownField,
  wrongType,
} from "./values.js";

/** The state of one evaluation. */
interface Frame extends StepCount {
  readonly args: Data;
  readonly user: string | undefined;
  /** The value of each macro's variable, from the outermost in. */
  readonly locals: unknown[];
}

type Evaluator = (frame: Frame) => unknown;

/** What a node is compiled within. */
interface Scope extends Context {
  readonly locals: readonly string[];
}

const COMPARISONS = {
  "==": equal,
  "!=": (left: unknown, right: unknown) => !equal(left, right),
  "<": (left: unknown, right: unknown) => order(left, right) < 0,
  "<=": (left: unknown, right: unknown) => order(left, right) <= 0,
  ">": (left: unknown, right: unknown) => order(left, right) > 0,
  ">=": (left: unknown, right: unknown) => order(left, right) >= 0,
};

/** Takes a tree that `check` has passed. What it gives throws an `EvaluationError` where there is no value. */
export function compileTree(
  tree: ASTNode,
  followLinks?: FollowLinks,
): (args: Data, user?: string) => unknown {
  const evaluate = compile(tree, { locals: [], literals: literalsOf(tree), followLinks });
  const needsUser = callsUser(tree);
  return (args, user) => {
    // Before any evaluation, so that no other side of an `||` can answer for a caller who is not known.
    if (needsUser && !user) throw new EvaluationError("it needs user(), and the call names no user");
    return evaluate({ args, user, locals: [], steps: 0 });
  };
}

/** Names the innermost node that an error came from. */
function compile(node: ASTNode, scope: Scope): Evaluator {
  const evaluate = evaluatorOf(node, scope);
  if (node.op === "value") return evaluate;
  let place: string | undefined;
  return (frame) => {
    try {
      return evaluate(frame);
    } catch (error) {
      if (error instanceof EvaluationError) error.place ??= place ??= shorten(print(node));
      throw error;
    }
  };
}

function evaluatorOf(node: ASTNode, scope: Scope): Evaluator {
  const operand = (child: ASTNode) => compile(child, scope);
  switch (node.op) {
    case "value":
      return () => node.args;
    case "id":
      return variable(node.args, scope);
    case ".":
    case "[]": {
      const select = selector(node, scope);
      return (frame) => present(select(frame));
    }
    case "list": {
      const items = node.args.map(operand);
      return (frame) => items.map((item) => item(frame));
    }
    case "map": {
      const entries = node.args.map(([key, value]) => [operand(key), operand(value)] as const);
      return (frame) => new LiteralMap(entries.map(([key, value]) => [key(frame), value(frame)]));
    }
    case "call":
    case "rcall":
      return call(node, scope);
    case "!_": {
      const inner = operand(node.args);
      return (frame) => !asBoolean(inner(frame));
    }
    case "-_": {
      const inner = operand(node.args);
      return (frame) => negate(inner(frame));
    }
    case "?:": {
      const [test, yes, no] = [operand(node.args[0]), operand(node.args[1]), operand(node.args[2])];
      return (frame) => (asBoolean(test(frame)) ? yes(frame) : no(frame));
    }
    case "&&":
    case "||": {
      const sides = node.args.map(operand);
      return (frame) => settle(node.op === "||", sides, (side) => side(frame));
    }
    case "==":
    case "!=":
    case "<":
    case "<=":
    case ">":
    case ">=": {
      const [left, right] = [operand(node.args[0]), operand(node.args[1])];
      // A literal null is how an author asks whether a value of any type is there.
      const isNullTest = node.args.some((side) => side.op === "value" && side.args === null);
      if (isNullTest && (node.op === "==" || node.op === "!="))
        return (frame) => (left(frame) === right(frame)) === (node.op === "==");
      const compare = COMPARISONS[node.op];
      const [readLeft, readRight] = [metered(left, scope), metered(right, scope)];
      return (frame) => compare(readLeft(frame), readRight(frame));
    }
    case "in": {
      const [item, collection] = [metered(operand(node.args[0]), scope), operand(node.args[1])];
      return (frame) => {
        const [sought, among] = [item(frame), collection(frame)];
        if (isList(among)) spendOnReading(frame, among);
        return contains(among, sought);
      };
    }
    case ".?":
    case "[?]":
      throw new Error("the parser is not set up for optional fields");
    default: {
      const [left, right, operate] = [operand(node.args[0]), operand(node.args[1]), arithmetic(node.op)];
      return (frame) => {
        const result = operate(left(frame), right(frame));
        // Joining can double a value at each step.
        spend(frame, (result as { length?: number }).length ?? 0);
        return result;
      };
    }
  }
}

function variable(name: string, { locals }: Scope): Evaluator {
  const slot = locals.lastIndexOf(name);
  if (slot >= 0) return (frame) => present(frame.locals[slot]);
  if (!CONSTANTS.has(name)) return (frame) => present(ownField(frame.args, name));
  const value = constant(name);
  return () => value;
}

/** Evaluates `a.b` or `a[b]`, and gives nothing if `a` has no such part. */
function selector({ args: [owner, part] }: Extract<ASTNode, { op: "." | "[]" }>, scope: Scope): Evaluator {
  const keyOf = typeof part === "string" ? () => part : compile(part, scope);
  const isArgs = owner.op === "id" && owner.args === "args" && !scope.locals.includes("args");
  const containerOf = compile(owner, scope);
  return (frame) => {
    const key = keyOf(frame);
    if (isArgs && typeof key === "string") return argumentNamed(key, frame.args);
    const container = containerOf(frame);
    if (!isList(container) || typeof part === "string") return lookUp(container, key);
    if (kindOf(key) !== "a number") throw wrongType(key, "an index");
    return container[Number(key)];
  };
}

function call(node: Extract<ASTNode, { op: "call" | "rcall" }>, scope: Scope): Evaluator {
  const [name] = node.args;
  const children = childrenOf(node);
  const [first, second, ...rest] = children;
  if (name === "user") return (frame) => frame.user;
  if (name === "has" && first?.op === ".") {
    const select = selector(first, scope);
    return (frame) => select(frame) !== undefined;
  }

  const macro = MACROS.get(name);
  if (first && second?.op === "id" && (macro || name === "bind")) {
    const slot = scope.locals.length;
    const inner = { ...scope, locals: [...scope.locals, second.args] };
    const [subject, ...bodies] = macro ? [first, ...rest] : rest;
    const subjectOf = compile(subject ?? first, scope);
    const evaluators = bodies.map((body) => compile(body, inner));
    const cost = bodies.flatMap(nodesOf).length;
    return (frame) => {
      const steps = evaluators.map((evaluate) => (value: unknown) => {
        spend(frame, cost);
        frame.locals[slot] = value;
        return evaluate(frame);
      });
      return macro ? macro(itemsOf(subjectOf(frame)), steps) : steps[0]?.(subjectOf(frame));
    };
  }

  // A list knows its size, so asking for that reads nothing.
  const isFree = name === "size" ? isList : undefined;
  const operands = children.map((child) => metered(compile(child, scope), scope, isFree));
  const implementation = functionNamed(name, node.op === "rcall", operands.length, scope);
  return (frame) => implementation(operands.map((operand) => operand(frame)));
}

/** In a macro, one large argument can be read again for each item, so an operand is paid for by its size. */
function metered(evaluate: Evaluator, { locals }: Scope, isFree?: (value: unknown) => boolean): Evaluator {
  if (locals.length === 0) return evaluate;
  return (frame) => {
    const value = evaluate(frame);
    if (!isFree?.(value)) spendOnReading(frame, value);
    return value;
  };
}

/** A map from the arguments is refused, or `paths.all(…)` could be made to pass on a map's keys. */
function itemsOf(value: unknown): readonly unknown[] {
  if (value instanceof LiteralMap) return keysOf(value);
  if (!isList(value)) throw wrongType(value, "a list");
  return value;
}

function present(value: unknown): unknown {
  if (value === undefined) throw new EvaluationError("it is missing");
  // Refuses NaN, and whatever is not data.
  kindOf(value);
  return value;
}
