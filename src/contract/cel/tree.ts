import type { ASTNode } from "@marcbachmann/cel-js";

export function childrenOf(node: ASTNode): readonly ASTNode[] {
  switch (node.op) {
    case "value":
    case "id":
      return [];
    case "!_":
    case "-_":
      return [node.args];
    case ".":
    case ".?":
      return [node.args[0]];
    case "call":
      return node.args[1];
    case "rcall":
      return [node.args[1], ...node.args[2]];
    case "map":
      return node.args.flat();
    default:
      return node.args;
  }
}

export function nodesOf(root: ASTNode): ASTNode[] {
  const nodes = [root];
  for (const node of nodes) nodes.push(...childrenOf(node));
  return nodes;
}

export const isCallOf = (name: string, node: ASTNode) =>
  (node.op === "call" || node.op === "rcall") && node.args[0] === name;

export const callsUser = (tree: ASTNode) => nodesOf(tree).some((node) => isCallOf("user", node));

/** The text that a node spells out, if it is a string literal. */
export const literalText = (node: ASTNode | undefined) =>
  node?.op === "value" && typeof node.args === "string" ? node.args : undefined;

/** `amount` or `order.total`. */
export const isArgument = (node: ASTNode): boolean =>
  node.op === "id" || (node.op === "." && isArgument(node.args[0]));

/** The number that a node spells out, if a JavaScript number holds it exactly. */
export function numberIn(node: ASTNode): number | undefined {
  const [sign, { op, args: literal }] = node.op === "-_" ? [-1, node.args] : [1, node];
  if (op !== "value") return undefined;
  const exact =
    typeof literal === "bigint" ? Number.isSafeInteger(Number(literal)) : Number.isFinite(literal);
  return exact ? sign * Number(literal) : undefined;
}

export const literalsOf = (root: ASTNode) =>
  new Set(nodesOf(root).flatMap((node) => literalText(node) ?? []));

/** From the loosest to the tightest, as the parser groups them. */
const PRECEDENCE = ["?:", "||", "&&", "== !=", "< <= > >= in", "+ -", "* / %", "!_ -_"].map((level) =>
  level.split(" "),
);

function precedenceOf({ op }: ASTNode): number {
  const level = PRECEDENCE.findIndex((operators) => operators.includes(op));
  return level < 0 ? PRECEDENCE.length : level;
}

/**
 * One spelling for a tree, which no other tree has. cel-js's own `serialize` will not do, because it drops
 * brackets and digits.
 */
export function print(node: ASTNode): string {
  const level = precedenceOf(node);
  const operand = (child: ASTNode, lowest = level) =>
    precedenceOf(child) < lowest ? `(${print(child)})` : print(child);
  const all = (nodes: readonly ASTNode[]) => nodes.map(print).join(", ");
  switch (node.op) {
    case "value":
      return printLiteral(node.args);
    case "id":
      return node.args;
    case ".":
    case ".?":
      return `${operand(node.args[0])}${node.op}${node.args[1]}`;
    case "[]":
    case "[?]":
      return `${operand(node.args[0])}${node.op.slice(0, -1)}${print(node.args[1])}]`;
    case "call":
      return `${node.args[0]}(${all(node.args[1])})`;
    case "rcall":
      return `${operand(node.args[1])}.${node.args[0]}(${all(node.args[2])})`;
    case "list":
      return `[${all(node.args)}]`;
    case "map":
      return `{${node.args.map(([key, value]) => `${print(key)}: ${print(value)}`).join(", ")}}`;
    case "!_":
    case "-_":
      return node.op.charAt(0) + operand(node.args);
    case "?:":
      return `${operand(node.args[0], level + 1)} ? ${operand(node.args[1], level + 1)} : ${print(node.args[2])}`;
    default:
      return `${operand(node.args[0])} ${node.op} ${operand(node.args[1], level + 1)}`;
  }
}

function printLiteral(value: Extract<ASTNode, { op: "value" }>["args"]): string {
  if (typeof value === "string") return JSON.stringify(value);
  // `Infinity` would read as the name of an argument.
  if (value === Infinity) return "1e999";
  if (typeof value === "number") return /^\d+$/.test(String(value)) ? `${value}.0` : String(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (!(value instanceof Uint8Array)) return `${value.value}u`;
  return `b"${Buffer.from(value).toString("hex").replace(/../g, "\\x$&")}"`;
}
