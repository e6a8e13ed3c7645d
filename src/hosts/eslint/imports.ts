import { type Ast, type Code, dottedName, propertyName, soleValue, unwrapped, variableOf } from "./scope.js";

/** An export, or something on one: `ContractEnforcer.from` of "aclint/runtime". A global has no module. */
interface Origin {
  readonly module?: string;
  readonly names: readonly string[];
}

const RUNTIME = "aclint/runtime";
const MAX_HOPS = 20;

/** Whether an expression or a type is the named export of aclint/runtime, under whatever name. */
export function isOurs(code: Code, node: Ast, name: string): boolean {
  const origin = originOf(code, node);
  return origin?.names.join(".") === name && (origin.module ?? RUNTIME) === RUNTIME;
}

/** Whether it has one of the names that a team listed, as it is written here or as it is exported. */
export function isListed(code: Code, node: Ast, listed: readonly string[]): boolean {
  if (listed.length === 0) return false;
  return [dottedName(node), originOf(code, node)?.names.join(".")].some(
    (name) => name && listed.includes(name),
  );
}

function originOf(code: Code, written: Ast, hops = 0): Origin | undefined {
  const node = unwrapped(written);
  const member = (owner: Ast, name: string | undefined) => {
    const origin = originOf(code, owner, hops + 1);
    return origin && name !== undefined ? { ...origin, names: [...origin.names, name] } : undefined;
  };
  const moduleNamed = (source: Ast | undefined) =>
    source?.type === "Literal" ? { module: String(source.value), names: [] } : undefined;
  if (hops > MAX_HOPS) return undefined;

  switch (node.type) {
    case "MemberExpression":
      return member(node.object, propertyName(node.property, node.computed));
    case "TSQualifiedName":
      return member(node.left, node.right.name);
    case "ImportExpression":
      return moduleNamed(node.source);
    case "CallExpression":
      return dottedName(node.callee) === "require" ? moduleNamed(node.arguments[0]) : undefined;
    case "Identifier":
      break;
    default:
      return undefined;
  }

  const variable = variableOf(code, node);
  if (!variable) return { names: [node.name] };
  const binding: Ast | undefined = variable.identifiers[0]?.parent;
  const holder: Ast | undefined = binding?.parent;
  if (holder?.type === "ImportDeclaration") {
    const imported = binding?.type === "ImportSpecifier" ? propertyName(binding.imported, false) : undefined;
    return { module: holder.source.value, names: imported === undefined ? [] : [imported] };
  }
  const declarator: Ast | undefined = holder?.parent;
  if (binding?.type === "Property" && declarator?.type === "VariableDeclarator" && declarator.init) {
    return member(declarator.init, propertyName(binding.key, binding.computed));
  }
  const value = soleValue(variable);
  return value && originOf(code, value, hops + 1);
}
