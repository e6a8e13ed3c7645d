// Constraints and guardrails.
import { groupByKeys } from "../../base/group.js";
import type { Constraint, Contract, Guardrails } from "../../contract/model.js";
import { quote, shorten } from "../../base/text/escape.js";
import { type Difference, rising, split, type Topic } from "../change.js";
import { flattened, fromTo, named } from "../wording.js";

export function* compareConstraints(before: Contract, after: Contract): Generator<Difference> {
  const byType = ({ constraints }: Contract) => groupByKeys(constraints, ({ type }) => [type]);
  const [old, current] = [byType(before), byType(after)];
  for (const type of new Set([...current.keys(), ...old.keys()])) {
    const topic: Topic = { kind: "constraint", subject: type };
    // Limits in other terms cannot be weighed against each other.
    const byTerms = (group: Constraint[] = []) => groupByKeys(group, (constraint) => [termsOf(constraint)]);
    const { removed, added, kept } = split(byTerms(old.get(type)), byTerms(current.get(type)));
    const [gone, come] = [removed.flat(), added.flat()];
    if (gone[0] && come[0]) {
      const message = `the limit on ${named(type)} changed ${fromTo(gone.map(limitOf).join("; "), come.map(limitOf).join("; "))}, which is in other terms`;
      yield { direction: "unclear", ...topic, path: come[0].path, message };
    } else {
      const limit = (constraint: Constraint) =>
        `the limit on ${named(type)} (${shorten(limitOf(constraint))})`;
      for (const one of gone)
        yield { direction: "widens", ...topic, path: ["constraints"], message: `${limit(one)} is gone` };
      for (const one of come)
        yield { direction: "narrows", ...topic, path: one.path, message: `${limit(one)} is new` };
    }
    for (const { was, now } of kept) yield* compareBounds(topic, was, now);
  }
}

const termsOf = ({ currency, unit, scope }: Constraint) =>
  JSON.stringify([currency, unit, scope].map(flattened));

function limitOf({ minimum, maximum, allowed, currency, unit, scope }: Constraint): string {
  const bounds = [
    minimum !== undefined && `at least ${minimum}`,
    maximum !== undefined && `at most ${maximum}`,
    allowed && `one of ${allowed.join(", ")}`,
  ];
  return [bounds.filter(Boolean).join(", ") || "no bound", currency, unit, scope && `for ${scope}`]
    .filter(Boolean)
    .join(" ");
}

/** Several constraints on one measure all bind, so only the tightest of each bound counts. */
function* compareBounds(
  topic: Topic,
  was: readonly Constraint[],
  now: readonly Constraint[],
): Generator<Difference> {
  const measure = named(topic.subject);
  const at = now[0]?.path ?? [];
  for (const [bound, sign] of [
    ["maximum", 1],
    ["minimum", -1],
  ] as const) {
    const tightest = (group: readonly Constraint[]) => {
      const values = group.flatMap((constraint) => constraint[bound] ?? []);
      return values.length > 0 ? values.reduce((a, b) => sign * Math.min(sign * a, sign * b)) : undefined;
    };
    const [old, current] = [tightest(was), tightest(now)];
    if (old === current || Object.is(old, current)) continue;
    const direction =
      old === undefined ? "narrows" : current === undefined ? "widens" : rising(sign * old, sign * current);
    const path = [...(now.find((constraint) => constraint[bound] === current)?.path ?? at), bound];
    yield {
      direction,
      ...topic,
      path,
      message: `the ${bound} of ${measure} changed ${fromTo(old, current)}`,
    };
  }

  const [old, current] = [allowedBy(was), allowedBy(now)];
  const path = [...at, "allowed"];
  if (old && !current)
    yield { direction: "widens", ...topic, path, message: `${measure} may now have any value` };
  if (!old && current)
    yield { direction: "narrows", ...topic, path, message: `${measure} must now be one of a list of values` };
  if (!old || !current) return;
  const only = (these: Set<string>, those: Set<string>) => [...these].filter((value) => !those.has(value));
  for (const value of only(current, old))
    yield { direction: "widens", ...topic, path, message: `${measure} may now be ${quote(value)}` };
  for (const value of only(old, current))
    yield { direction: "narrows", ...topic, path, message: `${measure} may no longer be ${quote(value)}` };
}

function allowedBy(group: readonly Constraint[]): Set<string> | undefined {
  const [first, ...rest] = group.flatMap(({ allowed }) => (allowed ? [new Set(allowed)] : []));
  return first && new Set([...first].filter((value) => rest.every((other) => other.has(value))));
}

/** The enforcer counts calls under the agent's name, so a new name starts again from zero. */
export function* compareCountOwner(before: Contract, after: Contract): Generator<Difference> {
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

/** Whether one budget can admit more within the other's window than the other does: in rate, or in a burst. */
function canExceed({ budget: one }: Guardrails, { budget: other }: Guardrails): boolean {
  if (!one || !other) return other !== undefined;
  const refills = one.windowMs >= other.windowMs ? 1 : Math.ceil(other.windowMs / one.windowMs);
  return one.sideEffects * refills > other.sideEffects;
}
