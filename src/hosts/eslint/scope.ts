// What the names in a program stand for, as far as its own text says.
import type { TSESLint, TSESTree } from "@typescript-eslint/utils";

/**
 * The AST with its node types as plain strings. The enum that typescript-eslint gives them would have to be
 * imported at run time, and would cost each user a hundred packages.
 */
export type Ast = Plain<TSESTree.Node>;
export type AstOf<Type extends Ast["type"]> = Extract<Ast, { type: Type }>;
type Plain<Node> = Node extends TSESTree.Node ? Omit<Node, "type"> & { type: `${Node["type"]}` } : never;
export type Code = Readonly<TSESLint.SourceCode>;

const MUTATORS = new Set(["push", "unshift", "splice", "pop", "shift", "fill", "copyWithin"]);

export function variableOf(code: Code, identifier: AstOf<"Identifier">): TSESLint.Scope.Variable | undefined {
  for (
    let scope: TSESLint.Scope.Scope | null = code.getScope(identifier as never);
    scope;
    scope = scope.upper
  ) {
    const variable = scope.set.get(identifier.name);
    if (variable?.defs.length) return variable;
  }
  return undefined;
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

/** The name of the property in `a.b` or `a["b"]`. */
export function propertyName(key: Ast, computed: boolean): string | undefined {
  if (key.type === "Literal") return String(key.value);
  return !computed && (key.type === "Identifier" || key.type === "PrivateIdentifier") ? key.name : undefined;
}

/** The one value that a variable is ever given, unless it is a part of something destructured. */
export function soleValue(variable: TSESLint.Scope.Variable): Ast | undefined {
  const [write, ...others] = variable.references.filter((reference) => reference.isWrite());
  const assignment: Ast | undefined = write?.identifier.parent;
  const direct =
    assignment?.type === "VariableDeclarator" ||
    (assignment?.type === "AssignmentExpression" && assignment.operator === "=");
  const declared = variable.defs.every(({ node }: { node: Ast }) => node.type === "VariableDeclarator");
  if (!direct || !declared || others.length > 0) return undefined;
  return (assignment.type === "VariableDeclarator" ? assignment.init : assignment.right) ?? undefined;
}

/** Whether the program visibly changes the list or object that a variable holds. */
export function isMutated(variable: TSESLint.Scope.Variable): boolean {
  return variable.references.some(({ identifier }) => {
    let node: Ast = identifier;
    let member: string | undefined;
    for (let parent: Ast | undefined = node.parent; parent; node = parent, parent = parent.parent) {
      if (parent.type === "MemberExpression" && parent.object === node) {
        member = propertyName(parent.property, parent.computed) ?? "";
      } else if (parent.type === "CallExpression") {
        if (parent.callee === node) return MUTATORS.has(member ?? "");
        return parent.arguments[0] === node && dottedName(parent.callee) === "Object.assign";
      } else if (unwrapped(parent) === parent) {
        const assigned = parent.type === "AssignmentExpression" && parent.left === node;
        const changed =
          assigned ||
          parent.type === "UpdateExpression" ||
          (parent.type === "UnaryExpression" && parent.operator === "delete");
        return member !== undefined && changed;
      }
    }
    return false;
  });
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
