import { check, type Use } from "../../contract/cel/check.js";
import { callsUser } from "../../contract/cel/tree.js";
import { hasBound } from "../../contract/measures.js";
import type { ToolCalls } from "../../enforce/tool-calls/tool-calls.js";
import { type ArgumentCheck, argumentCheck } from "./arguments.js";
import { namesRead } from "./names-read.js";

/** What the gateway works out once for a bound tool. */
export interface GatedTool {
  readonly check: ArgumentCheck;
  readonly mayBeHeld: boolean;
  /** Whether a condition or a measure calls `user()`, which has no value behind the gateway. */
  readonly needsUser: boolean;
}

/** The tools that the table binds to an action, by name. */
export function gatedTools({
  policy,
  contract,
}: Pick<ToolCalls, "policy" | "contract">): Map<string, GatedTool> {
  const tools = new Map<string, GatedTool>();
  const limited = contract.constraints.filter(hasBound).map(({ type }) => type);
  for (const { tool, allowIf, measures } of contract.table.bindings) {
    const bound = policy.bindingOf(tool);
    if ("decision" in bound) continue;
    const approvals = policy.approvalsOf(bound.declarations);
    const expressions = [
      ...treesOf([allowIf?.value, ...approvals.map(({ condition }) => condition)], "test"),
      ...treesOf(
        measures.map(({ value }) => value),
        "measure",
      ),
    ];
    const constraints = limited.filter((type) => !measures.some((own) => own.type === type));
    const mayBeHeld = approvals.length > 0;
    tools.set(tool, {
      check: argumentCheck({ names: namesRead(expressions), constraints, mayBeHeld }),
      mayBeHeld,
      needsUser: expressions.some(callsUser),
    });
  }
  return tools;
}

/** An expression that cannot be evaluated reads no argument: it denies or holds every call. */
function treesOf(expressions: readonly (string | undefined)[], use: Use) {
  return expressions.flatMap((expression) => {
    const checked = expression === undefined ? undefined : check(expression, use);
    return checked && !checked.flaw ? [checked.tree] : [];
  });
}
