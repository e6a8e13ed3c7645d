import { type ASTNode, parse, serialize } from "@marcbachmann/cel-js";
import { type Data, isList, isMap } from "../base/data.js";

/** Whether a call with these arguments needs no approval. */
export type Waiver = (args: unknown) => boolean;

const COMPARISONS = new Set(["==", "!=", "<", "<=", ">", ">=", "in"]);

/**
 * Compiles an approval's condition, or gives nothing if it is not CEL that could be true or false.
 * Only a clean `false` waives. CEL itself also says `false` to `NaN > 1` and to `["prod"] == "prod"`,
 * so each comparison must be between like things too.
 */
export function compileCondition(condition: string): Waiver | undefined {
  const program = attempt(() => parse(condition));
  if (!program || !["bool", "dyn"].includes(program.check().type ?? "")) return undefined;
  let operands: ((args: Data) => unknown)[][] | undefined;

  return (args) => {
    if (!isMap(args) || attempt<unknown>(() => program(args)) !== false) return false;
    operands ??= [...nodesOf(program.ast)].flatMap((node) => {
      const evaluator = (operand: ASTNode) => attempt(() => parse(serialize(operand))) ?? (() => NaN);
      if (node.op === "id") return [[evaluator(node)]];
      return COMPARISONS.has(node.op) ? [(node.args as ASTNode[]).map(evaluator)] : [];
    });
    // An operand that cannot be evaluated alone was short-circuited, or belongs to a macro.
    return operands.every((group) => {
      const [left, right] = group.map((operand) => attempt(() => operand(args)));
      return attempt(() => !holdsNaN(left) && !holdsNaN(right) && comparable(left, right)) === true;
    });
  };
}

/** An expression's value for some arguments, or why it has none. The reason holds no argument's value. */
export type Evaluation = { readonly value: unknown } | { readonly error: string };

/** Compiles a table's `allow_if` or measure. */
export function compileExpression(expression: string): (args: unknown) => Evaluation {
  const program = attempt(() => parse(expression));
  return (args) => {
    if (!program) return { error: "it is not CEL" };
    const value = isMap(args) ? attempt<unknown>(() => program(args)) : undefined;
    if (value === undefined) return { error: "an argument is missing, or has the wrong type" };
    if (value === true && !compileCondition(`!(${expression})`)?.(args))
      return { error: "an argument has the wrong type" };
    return { value: typeof value === "bigint" ? Number(value) : value };
  };
}

/** The commonest condition, `amount > 1000`, on a name that is none of CEL's own. */
const PLAIN_THRESHOLD = /^([a-z]\w*) *[<>]=? *(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;
const CEL_WORDS = new Set(
  `true false null in as break const continue else for function if import let loop package namespace return var
  void while prototype type int uint double bool string bytes list map null_type google optional cel`.split(
    /\s+/,
  ),
);

/** Whether `compileCondition` would succeed, where possible without the cost of setting CEL up. */
export function isEvaluable(condition: string): boolean {
  const name = PLAIN_THRESHOLD.exec(condition)?.[1];
  return (name !== undefined && !CEL_WORDS.has(name)) || compileCondition(condition) !== undefined;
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
  const ast = attempt(() => parse(condition).ast);
  if (ast?.op !== "<" && ast?.op !== "<=" && ast?.op !== ">" && ast?.op !== ">=") return undefined;
  const [left = "", right = ""] = ast.args.map(serialize);
  const isArgument = (text: string) => /^[a-z_][\w.]*$/i.test(text);
  const [argument, number] = isArgument(left) ? [left, right] : [right, left];
  if (!isArgument(argument) || !/^-?\d+(\.\d+)?$/.test(number) || !compileCondition(condition))
    return undefined;
  const side = ast.op.startsWith(">") === (argument === left) ? "above" : "below";
  return { argument, side, inclusive: ast.op.endsWith("="), value: Number(number) };
}

/** One spelling for conditions that differ only in layout. */
export function canonicalCondition(condition: string): string {
  return attempt(() => serialize(parse(condition).ast)) ?? condition.trim().replace(/\s+/g, " ");
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function* nodesOf(part: unknown): Generator<ASTNode> {
  if (isList(part)) {
    for (const item of part) yield* nodesOf(item);
  } else if (isMap(part) && "op" in part) {
    yield part as unknown as ASTNode;
    yield* nodesOf(part.args);
  }
}

function holdsNaN(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).some(holdsNaN);
  return Number.isNaN(value);
}

function comparable(left: unknown, right: unknown): boolean {
  if (left === undefined || right === undefined || right === null) return true;
  const kind = (value: unknown) =>
    typeof value === "bigint" ? "number" : value === null ? "null" : typeof value;
  // The two sides of `in`: an item and a list, or a key and a map.
  if (isList(right) && !isList(left))
    return right.length === 0 || right.some((item) => kind(item) === kind(left));
  return (
    kind(left) === kind(right) || (typeof left === "string" && isMap(right) && Object.keys(right).length > 0)
  );
}
