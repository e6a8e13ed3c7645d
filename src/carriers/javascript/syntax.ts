// The syntax tree that ESLint and Babel both give, and small questions about one node.
import type { TSESTree } from "@typescript-eslint/utils";
import type { Span } from "../../base/source/node.js";

/**
 * ESTree with its node types as plain strings. The enum that typescript-eslint gives them would have to be
 * imported at run time, and would cost each user a hundred packages.
 */
export type Ast = Plain<TSESTree.Node>;
export type AstOf<Type extends Ast["type"]> = Extract<Ast, { type: Type }>;
type Plain<Node> = Node extends TSESTree.Node ? Omit<Node, "type"> & { type: `${Node["type"]}` } : never;

export type Identifier = AstOf<"Identifier">;
export type FunctionNode = AstOf<"FunctionDeclaration" | "FunctionExpression" | "ArrowFunctionExpression">;

const NOT_CHILDREN = new Set(["parent", "tokens", "comments"]);

export const spanOf = ({ range: [start, end] }: { range: [number, number] }): Span => ({ start, end });
export const parentOf = (node: Ast) => (node.parent ?? undefined) as Ast | undefined;

export const isAst = (value: unknown): value is Ast =>
  typeof value === "object" && value !== null && "type" in value && "range" in value;

export function isFunction(node: Ast | undefined): node is FunctionNode {
  return node !== undefined && /^(Arrow)?Function(Declaration|Expression)$/.test(node.type);
}

/** Every node under `root`, in the order of a depth-first walk. Each is given its `parent` if it has none. */
export function descendantsOf(root: Ast): Ast[] {
  const found = new Set<Ast>();
  // A loop, because a long chain of `+` is deep enough to overflow the stack.
  const waiting = [root];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (found.has(node)) continue;
    found.add(node);
    const children = Object.entries(node)
      .flatMap(([key, value]: [string, unknown]) => (NOT_CHILDREN.has(key) ? [] : value))
      .filter(isAst);
    for (const child of children.sort((a, b) => b.range[0] - a.range[0])) {
      (child as { parent?: Ast }).parent ??= node;
      waiting.push(child);
    }
  }
  return [...found];
}

/** The nearest node above this one that passes a test. */
export function enclosing<Found extends Ast>(
  node: Ast,
  test: (above: Ast) => above is Found,
): Found | undefined;
export function enclosing(node: Ast, test: (above: Ast) => boolean): Ast | undefined;
export function enclosing(node: Ast, test: (above: Ast) => boolean): Ast | undefined {
  let above = parentOf(node);
  while (above && !test(above)) above = parentOf(above);
  return above;
}

/** Looks through what changes only a value's type, or its timing. */
export function unwrapped(node: Ast): Ast {
  switch (node.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSTypeAssertion":
    case "TSNonNullExpression":
    case "ChainExpression":
      return unwrapped(node.expression);
    case "AwaitExpression":
      return unwrapped(node.argument);
    default:
      return node;
  }
}

/** The name that a key spells out, as in `{ b: 1 }` or `{ ["b"]: 1 }`. */
export function propertyName(key: Ast, computed: boolean): string | undefined {
  if (key.type === "Literal") return String(key.value);
  return !computed && (key.type === "Identifier" || key.type === "PrivateIdentifier") ? key.name : undefined;
}

/** The `b` of `a.b` or `a["b"]`. */
export function memberName(written: Ast): string | undefined {
  const node = unwrapped(written);
  return node.type === "MemberExpression" ? propertyName(node.property, node.computed) : undefined;
}

/** `a.b.c` as it is written. */
export function dottedName(written: Ast): string | undefined {
  const node = unwrapped(written);
  if (node.type === "Identifier") return node.name;
  if (node.type === "MetaProperty") return `${node.meta.name}.${node.property.name}`;
  if (node.type !== "MemberExpression") return undefined;
  const [owner, name] = [dottedName(node.object), propertyName(node.property, node.computed)];
  return owner && name && `${owner}.${name}`;
}

/** For `list.push(x)`, `list` and "push". */
export function methodCalled(call: Ast): { receiver: Ast; method: string } | undefined {
  const callee = call.type === "CallExpression" ? unwrapped(call.callee) : undefined;
  if (callee?.type !== "MemberExpression") return undefined;
  return { receiver: callee.object, method: propertyName(callee.property, callee.computed) ?? "" };
}

/** Climbs from a name or a member to the top of the destructuring pattern that it is a target of, if any. */
export function patternAround(target: Ast): Ast {
  const parent = parentOf(target);
  if (!parent) return target;
  const isInside =
    /^(ArrayPattern|ObjectPattern|RestElement|TSParameterProperty)$/.test(parent.type) ||
    (parent.type === "AssignmentPattern" && parent.left === target) ||
    (parent.type === "Property" && parent.value === target && parentOf(parent)?.type === "ObjectPattern") ||
    (parent.type.startsWith("TS") && unwrapped(parent) !== parent && unwrapped(parent) === unwrapped(target));
  return isInside ? patternAround(parent) : target;
}

/** The assignment, `++`, `delete` or loop that writes to a name or a member, if one does. */
export function writerOf(target: Ast): Ast | undefined {
  const top = patternAround(target);
  const parent = parentOf(top);
  switch (parent?.type) {
    case "AssignmentExpression":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === top ? parent : undefined;
    case "UnaryExpression":
      return parent.operator === "delete" ? parent : undefined;
    case "UpdateExpression":
      return parent;
    default:
      return undefined;
  }
}
