import { groupByKeys } from "../../base/group.js";
import type { Scopes } from "./scopes.js";
import {
  type Ast,
  type AstOf,
  dottedName,
  enclosing,
  type FunctionNode,
  isFunction,
  methodCalled,
  parentOf,
  propertyName,
  unwrapped,
} from "./syntax.js";

export type CallSyntax = AstOf<"CallExpression" | "NewExpression">;

export const isCall = (node: Ast): node is CallSyntax =>
  node.type === "CallExpression" || node.type === "NewExpression";

/** A plain function is known by its node. A method, or a class's constructor, is known only by its name. */
type Callee = FunctionNode | string;

/** Which calls in a program may reach which of its functions. When in doubt, it names too many. */
export class Functions {
  readonly #scopes: Scopes;
  readonly #calls: ReadonlyMap<Callee, readonly CallSyntax[]>;
  readonly #callbacks: ReadonlyMap<Callee, readonly CallSyntax[]>;

  constructor(scopes: Scopes) {
    this.#scopes = scopes;
    const calls = scopes.nodes.filter(isCall);
    this.#calls = groupByKeys<CallSyntax, Callee>(calls, (call) => this.#calleesOf(call));
    this.#callbacks = groupByKeys(calls, (call) => call.arguments.flatMap((one) => this.named(one) ?? []));
  }

  /** The function that an expression stands for, if it is written in this program. */
  named(written: Ast): FunctionNode | undefined {
    const node = unwrapped(written);
    const [declaration] = this.#scopes.variableOf(node)?.declarations ?? [];
    const holder = declaration && parentOf(declaration);
    if (isFunction(holder)) return holder.id === declaration ? holder : undefined;
    const value = unwrapped(this.#scopes.soleValue(node) ?? node);
    return isFunction(value) ? value : undefined;
  }

  /** Methods of one name share one list. */
  callsOf(callable: FunctionNode): readonly CallSyntax[] {
    return this.#calls.get((isMethod(callable) ? nameOf(callable) : undefined) ?? callable) ?? [];
  }

  /** The calls that are handed a function as a callback. */
  callsGiven(callable: FunctionNode): readonly CallSyntax[] {
    return this.#callbacks.get(callable) ?? [];
  }

  #calleesOf(call: CallSyntax): Callee[] {
    const { receiver, method } = methodCalled(call) ?? {};
    const callable = this.named(receiver && isIndirect(call) ? receiver : call.callee);
    const name = call.type === "NewExpression" ? dottedName(call.callee) : method;
    return [callable ?? name ?? []].flat();
  }
}

/** `f.call(…)`, `f.apply(…)` or `f.bind(…)`. */
export const isIndirect = (call: Ast) => /^(?:call|apply|bind)$/.test(methodCalled(call)?.method ?? "");

export const isMethod = (callable: FunctionNode) => "key" in (parentOf(callable) ?? {});

/** What a function is called by. For a constructor, that is its class. */
export function nameOf(callable: Ast): string | undefined {
  const holder = parentOf(callable);
  if (holder?.type === "MethodDefinition" && holder.kind === "constructor")
    return nameOf(enclosing(holder, ({ type }) => /^Class(?!Body)/.test(type)) ?? holder);
  if (holder && "key" in holder) return propertyName(holder.key, "computed" in holder && holder.computed);
  if (holder?.type === "AssignmentExpression") return dottedName(holder.left)?.replace(/.*\./, "");
  const id = holder?.type === "VariableDeclarator" ? holder.id : "id" in callable && callable.id;
  if (id) return dottedName(id);
  return holder?.type === "ExportDefaultDeclaration" ? "default" : undefined;
}
