import { groupByKeys } from "../../base/group.js";
import type { Aliases } from "./aliases.js";
import { isIndirect } from "./functions.js";
import type { Scopes } from "./scopes.js";
import { type Ast, dottedName, memberName, methodCalled, writerOf } from "./syntax.js";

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
/** `Object.assign(a, …)`. */
const MUTATES_ITS_ARGUMENT =
  /^(?:Object|Reflect)\.(?:assign|set|definePropert|deleteProperty|setPrototypeOf)/;

/** The changes that a program visibly makes, under whatever names it reaches a list or an object. */
export class Mutations {
  readonly #byMaker: ReadonlyMap<Ast, readonly Mutation[]>;
  readonly #ofMerged: readonly Mutation[];
  readonly #mergedMakers: ReadonlySet<Ast>;

  constructor(scopes: Scopes, aliases: Aliases) {
    this.#byMaker = groupByKeys(scopes.nodes.flatMap(mutationAt), ({ target }) => aliases.makersOf(target));
    this.#ofMerged = this.#byMaker.get(aliases.merged) ?? [];
    this.#mergedMakers = aliases.mergedMakers();
  }

  /** What changes the value that a literal, a template, a call or an import makes. Makers may share a list. */
  of(maker: Ast): (readonly Mutation[])[] {
    const lists = [this.#byMaker.get(maker) ?? [], this.#mergedMakers.has(maker) ? this.#ofMerged : []];
    return lists.filter((list) => list.length > 0);
  }
}

function mutationAt(node: Ast): Mutation | [] {
  if (node.type === "MemberExpression") {
    const site = writerOf(node);
    return site ? { site, target: node.object, key: memberName(node) } : [];
  }
  const called = methodCalled(node);
  if (!called || node.type !== "CallExpression") return [];
  const [first] = node.arguments;
  // Array.prototype.push.call(a, …)
  const changesArgument = isIndirect(node)
    ? MUTATING_METHODS.has(memberName(called.receiver) ?? "")
    : MUTATES_ITS_ARGUMENT.test(dottedName(node.callee) ?? "");
  if (first && changesArgument) return { site: node, target: first };
  // A method whose name is computed may be any.
  const { method, receiver } = called;
  const mutates = method === "" || MUTATING_METHODS.has(method) || FILLING_METHODS.has(method);
  return mutates ? { site: node, target: receiver } : [];
}
