import type { Node, Span } from "../../base/source/node.js";
import type { Evaluator } from "./evaluator.js";
import { relativeToScript } from "./imports.js";
import type { Program } from "./program.js";
import {
  type Ast,
  type AstOf,
  enclosing,
  memberName,
  propertyName,
  methodCalled,
  spanOf,
  unwrapped,
} from "./syntax.js";

/** The file that `ContractEnforcer.load` is given. A relative path starts from the script, or from wherever it is run. */
export interface ContractPath {
  readonly path: string;
  readonly from: "script" | "anywhere";
}

/** `enforcer.gate("bank:pay", "side_effect", …)`, on an enforcer that is made in the same file. */
export interface EnforcerCall {
  readonly action: Node;
  /** The action as it stands in the call, where it may be the name of a constant. */
  readonly span: Span;
  readonly type: unknown;
  /** The same object for each call on one enforcer. */
  readonly contract: Node | ContractPath;
}

const METHODS = new Set(["gate", "enforce", "decide"]);

export function enforcerCalls(program: Program, evaluator: Evaluator): EnforcerCall[] {
  const { scopes, imports } = program;
  const contracts = new Map<Ast, Node | ContractPath | undefined>();

  function contractOf(maker: Ast): Node | ContractPath | undefined {
    if (maker.type !== "CallExpression" || !maker.arguments[0]) return undefined;
    if (imports.isOurs(maker.callee, "ContractEnforcer.from")) return evaluator.evaluate(maker.arguments[0]);
    return imports.isOurs(maker.callee, "ContractEnforcer.load")
      ? pathIn(maker.arguments[0], program, evaluator)
      : undefined;
  }

  return scopes.nodes.flatMap((node) => {
    const called = methodCalled(node);
    if (node.type !== "CallExpression" || !called || !METHODS.has(called.method)) return [];
    const maker = makerOf(called.receiver, program);
    if (!contracts.has(maker)) contracts.set(maker, contractOf(maker));
    const [contract, [action, type]] = [contracts.get(maker), node.arguments];
    if (!contract || !action) return [];
    return {
      action: evaluator.evaluate(action),
      span: spanOf(action),
      type: type && evaluator.evaluate(type).value,
      contract,
    };
  });
}

/** The file that an argument of `ContractEnforcer.load` names, if that is known before run time. */
export function pathIn(argument: Ast, program: Program, evaluator: Evaluator): ContractPath | undefined {
  const fromScript = relativeToScript(makerOf(argument, program));
  const { value } = evaluator.evaluate(fromScript ?? argument);
  return typeof value === "string" ? { path: value, from: fromScript ? "script" : "anywhere" } : undefined;
}

/** The expression that made the value of a variable, or of a field of `this`. */
function makerOf(written: Ast, { scopes }: Program): Ast {
  const node = unwrapped(written);
  return unwrapped((node.type === "MemberExpression" ? fieldValue(node) : scopes.soleValue(node)) ?? node);
}

const fields = new WeakMap<Ast, ReadonlyMap<string | undefined, Ast | null>>();

/** The first value of `this.name`, if the class declares it as a field. */
function fieldValue(member: AstOf<"MemberExpression">): Ast | null | undefined {
  const isOwn = (member.object as Ast).type === "ThisExpression";
  const body = isOwn ? enclosing(member, (above) => above.type === "ClassBody") : undefined;
  if (!body) return undefined;
  if (!fields.has(body)) {
    const declared = (body.body as Ast[]).filter((one) => one.type === "PropertyDefinition");
    fields.set(
      body,
      new Map(declared.map(({ key, computed, value }) => [propertyName(key, computed), value])),
    );
  }
  return fields.get(body)?.get(memberName(member));
}
