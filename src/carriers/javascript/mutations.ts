import { groupByKeys } from "../../base/group.js";
import { Aliases } from "./aliases.js";
import type { Imports } from "./imports.js";
import type { Scopes } from "./scopes.js";
import { type Ast, dottedName, methodCalled, propertyName, writerOf } from "./syntax.js";

/** A place where a program changes a list or an object. */
export interface Mutation {
  readonly site: Ast;
  /** The expression for what is changed. */
  readonly target: Ast;
  /** The one key that is changed, if it is known. */
  readonly key?: string;
}

const MUTATING_METHODS = new Set(["push", "unshift", "splice", "pop", "shift", "fill", "copyWithin"]);
/** `add` and `set` fill a Set or a Map, which is no literal, but which a value may be computed from. */
const FILLING_METHODS = new Set(["add", "set", "delete", "clear"]);
/** `Object.assign(a, …)` and `Array.prototype.push.call(a, …)`. */
const MUTATES_ITS_ARGUMENT =
  /^(?:Object|Reflect)\.(?:assign|set|definePropert|deleteProperty|setPrototypeOf)|\.(?:push|unshift|splice)\.(?:call|apply)$/;

/** The changes that a program visibly makes, under whatever names it reaches a list or an object. */
export class Mutations {
  readonly #byMaker: ReadonlyMap<Ast, readonly Mutation[]>;

  constructor(scopes: Scopes, imports: Imports) {
    const aliases = new Aliases(scopes, imports);
    this.#byMaker = groupByKeys(scopes.nodes.flatMap(mutationAt), ({ target }) => aliases.makersOf(target));
  }

  /** What changes the value that a literal, a template, a call or an import makes. */
  of(maker: Ast): readonly Mutation[] {
    return this.#byMaker.get(maker) ?? [];
  }
}

function mutationAt(node: Ast): Mutation | [] {
  if (node.type === "MemberExpression") {
    const site = writerOf(node);
    return site ? { site, target: node.object, key: propertyName(node.property, node.computed) } : [];
  }
  const called = methodCalled(node);
  if (!called || node.type !== "CallExpression") return [];
  const [first] = node.arguments;
  if (first && MUTATES_ITS_ARGUMENT.test(dottedName(node.callee) ?? "")) return { site: node, target: first };
  const mutates = MUTATING_METHODS.has(called.method) || FILLING_METHODS.has(called.method);
  return mutates ? { site: node, target: called.receiver } : [];
}
