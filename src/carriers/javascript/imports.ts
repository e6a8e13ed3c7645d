import type { Scopes } from "./scopes.js";
import { type Ast, dottedName, parentOf, propertyName, unwrapped } from "./syntax.js";

/** A team's own wrappers around `defineContract` and the `contract` tag. */
export interface Wrappers {
  /** Functions whose first argument is a contract. */
  readonly functions: readonly string[];
  /** Tags of templates that hold a contract in YAML. */
  readonly tags: readonly string[];
}

export const NO_WRAPPERS: Wrappers = { functions: [], tags: [] };

/** An export, or something on one: `ContractEnforcer.from` of "aclint/runtime". A global has no module. */
export interface ImportedName {
  readonly module?: string;
  readonly names: readonly string[];
}

export const RUNTIME = "aclint/runtime";
const MAX_HOPS = 20;

/** Recognises our exports and a team's wrappers, under whatever names a program gives them. */
export class Imports {
  constructor(
    private readonly scopes: Scopes,
    private readonly wrappers: Wrappers,
  ) {}

  /** Whether an expression or a type is the named export of aclint/runtime. */
  isOurs(node: Ast, name: string): boolean {
    const origin = this.originOf(node);
    return origin?.names.join(".") === name && (origin.module ?? RUNTIME) === RUNTIME;
  }

  takesContract(callee: Ast): boolean {
    const isOurs = this.isOurs(callee, "defineContract") || this.isOurs(callee, "ContractEnforcer.from");
    return isOurs || this.#isListed(callee, this.wrappers.functions);
  }

  isContractTag(tag: Ast): boolean {
    return this.isOurs(tag, "contract") || this.#isListed(tag, this.wrappers.tags);
  }

  /** The `a` of `Object.freeze(a)` or `defineContract(a)`, which give it back as it is. */
  returnedArgument(call: Ast): Ast | undefined {
    if (call.type !== "CallExpression") return undefined;
    const returnsIt =
      dottedName(call.callee) === "Object.freeze" || this.isOurs(call.callee, "defineContract");
    return returnsIt ? call.arguments[0] : undefined;
  }

  /** A wrapper is known by its name as it is written here, or as it is exported. */
  #isListed(node: Ast, listed: readonly string[]): boolean {
    if (listed.length === 0) return false;
    return [dottedName(node), this.originOf(node)?.names.join(".")].some(
      (name) => name && listed.includes(name),
    );
  }

  /** Where the value of an expression, or a type, comes from. */
  originOf(written: Ast, hops = 0): ImportedName | undefined {
    const node = unwrapped(written);
    const member = (owner: Ast, name: string | undefined) => {
      const origin = this.originOf(owner, hops + 1);
      return origin && name !== undefined ? { ...origin, names: [...origin.names, name] } : undefined;
    };
    if (hops > MAX_HOPS) return undefined;
    if (node.type === "MemberExpression")
      return member(node.object, propertyName(node.property, node.computed));
    if (node.type === "TSQualifiedName") return member(node.left, node.right.name);
    if (node.type !== "Identifier") {
      const module = moduleLoadedBy(node);
      return module === undefined ? undefined : { module, names: [] };
    }

    const [declaration] = this.scopes.variableOf(node)?.declarations ?? [];
    if (!declaration) return { names: [node.name] };
    const binding = parentOf(declaration);
    const holder = binding && parentOf(binding);
    if (holder?.type === "ImportDeclaration") {
      const imported =
        binding?.type === "ImportSpecifier" ? propertyName(binding.imported, false) : undefined;
      return { module: holder.source.value, names: imported === undefined ? [] : [imported] };
    }
    const declarator = holder && parentOf(holder);
    if (binding?.type === "Property" && declarator?.type === "VariableDeclarator" && declarator.init) {
      return member(declarator.init, propertyName(binding.key, binding.computed));
    }
    const value = this.scopes.soleValue(node);
    return value && this.originOf(value, hops + 1);
  }
}

/** The module named in `import("a")` or `require("a")`. */
export function moduleLoadedBy(node: Ast): string | undefined {
  const isRequire = node.type === "CallExpression" && dottedName(node.callee) === "require";
  if (node.type === "TSExternalModuleReference") return propertyName(node.expression, true);
  const source: Ast | undefined = isRequire
    ? node.arguments[0]
    : node.type === "ImportExpression"
      ? node.source
      : undefined;
  return source?.type === "Literal" ? String(source.value) : undefined;
}

/** The `path` in `new URL(path, import.meta.url)` or `join(import.meta.dirname, path)`. */
export function relativeToScript(node: Ast): Ast | undefined {
  if (node.type !== "NewExpression" && node.type !== "CallExpression") return undefined;
  const [first, second, ...more]: Ast[] = node.arguments;
  const callee = dottedName(node.callee) ?? "";
  if (!first || !second || more.length > 0) return undefined;
  if (callee === "URL" && dottedName(second) === "import.meta.url") return first;
  const startsHere = ["import.meta.dirname", "__dirname"].includes(dottedName(first) ?? "");
  return startsHere && /(^|\.)(join|resolve)$/.test(callee) ? second : undefined;
}
