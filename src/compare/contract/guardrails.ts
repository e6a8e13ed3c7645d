import { shorten } from "../../base/text/escape.js";
import type { Contract, Guardrails } from "../../contract/model.js";
import { type Difference, rising } from "../change.js";
import { fromTo } from "../wording.js";

/** The enforcer counts calls under the agent's name, so a new name starts again from zero. */
export function* compareAgentName(before: Contract, after: Contract): Generator<Difference> {
  const [was, now] = [before.name?.trim(), after.name?.trim()];
  const inBoth = (limit: keyof Guardrails) =>
    before.guardrails[limit] !== undefined && after.guardrails[limit] !== undefined;
  const refilled = [inBoth("budget") && "budget", inBoth("callsPerMinute") && "rate limit"].filter(Boolean);
  if (was === now || refilled.length === 0) return;
  yield {
    direction: "unclear",
    kind: "guardrail",
    subject: inBoth("budget") ? "budgets" : "rate_limit",
    path: after.namePath,
    message: `the agent is renamed ${fromTo(was, now)}, which refills its ${refilled.join(" and ")}`,
  };
}

export function* compareGuardrails(
  { guardrails: before }: Contract,
  { guardrails: after }: Contract,
): Generator<Difference> {
  if (before.callsPerMinute !== after.callsPerMinute) {
    yield {
      direction: rising(before.callsPerMinute ?? Infinity, after.callsPerMinute ?? Infinity),
      kind: "guardrail",
      subject: "rate_limit",
      path: ["guardrails", "rate_limit", "max_calls_per_minute"],
      message: `the limit on calls per minute changed ${fromTo(before.callsPerMinute, after.callsPerMinute)}`,
    };
  }
  const direction = canExceed(after, before) ? "widens" : canExceed(before, after) ? "narrows" : undefined;
  if (direction) {
    const budget = ({ budget }: Guardrails) =>
      budget ? `${budget.sideEffects} in ${shorten(budget.window)}` : "none";
    const sameCount = before.budget?.sideEffects === after.budget?.sideEffects;
    const path = ["guardrails", "budgets", sameCount ? "window" : "side_effects_per_window"];
    yield {
      direction,
      kind: "guardrail",
      subject: "budgets",
      path,
      message: `the budget of side effects changed from ${budget(before)} to ${budget(after)}`,
    };
  }
  if (before.failClosed !== after.failClosed) {
    yield {
      direction: after.failClosed ? "narrows" : "widens",
      kind: "guardrail",
      subject: "fail_closed",
      path: ["guardrails", "fail_closed"],
      message: `calls are now ${after.failClosed ? "denied" : "let through"} when the guardrails' store fails`,
    };
  }
}

/** Whether the first budget can admit more side effects than the second, in a time as long as the second's window. */
function canExceed({ budget: one }: Guardrails, { budget: other }: Guardrails): boolean {
  if (!one || !other) return other !== undefined;
  const refills = one.windowMs >= other.windowMs ? 1 : Math.ceil(other.windowMs / one.windowMs);
  return one.sideEffects * refills > other.sideEffects;
}
