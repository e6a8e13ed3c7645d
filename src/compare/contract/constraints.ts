import { difference, groupByKeys } from "../../base/group.js";
import { hasBound } from "../../contract/measures.js";
import type { Constraint, Contract } from "../../contract/model.js";
import { quote, shorten } from "../../base/text/escape.js";
import { type Difference, rising, split, type Topic } from "../change.js";
import { flattened, fromTo, named } from "../wording.js";

export function* compareConstraints(before: Contract, after: Contract): Generator<Difference> {
  const byType = ({ constraints }: Contract) => groupByKeys(constraints, ({ type }) => [type]);
  const [old, current] = [byType(before), byType(after)];
  for (const type of new Set([...current.keys(), ...old.keys()])) {
    const topic: Topic = { kind: "constraint", subject: type };
    // Only limits with the same currency, unit and scope can be compared.
    const byTerms = (group: Constraint[] = []) => groupByKeys(group, (constraint) => [termsOf(constraint)]);
    const { removed, added, kept } = split(byTerms(old.get(type)), byTerms(current.get(type)));
    const [oldLimits, newLimits] = [removed.flat(), added.flat()];
    if (oldLimits[0] && newLimits[0]) {
      const message = `the limit on ${named(type)} changed ${fromTo(oldLimits.map(describeLimit).join("; "), newLimits.map(describeLimit).join("; "))}, which is in other terms`;
      yield { direction: "unclear", ...topic, path: newLimits[0].path, message };
    } else {
      const limit = (constraint: Constraint) =>
        `the limit on ${named(type)} (${shorten(describeLimit(constraint))})`;
      for (const one of oldLimits) {
        // One with no bound never changed a decision, although a reader may have relied on it.
        const direction = hasBound(one) ? "widens" : "unclear";
        yield { direction, ...topic, path: ["constraints"], message: `${limit(one)} is gone` };
      }
      for (const one of newLimits)
        yield { direction: "narrows", ...topic, path: one.path, message: `${limit(one)} is new` };
    }
    for (const { was, now } of kept) yield* compareBounds(topic, was, now);
  }
}

const termsOf = ({ currency, unit, scope }: Constraint) =>
  JSON.stringify([currency, unit, scope].map(flattened));

function describeLimit({ minimum, maximum, allowed, currency, unit, scope }: Constraint): string {
  const bounds = [
    minimum !== undefined && `at least ${minimum}`,
    maximum !== undefined && `at most ${maximum}`,
    allowed && (allowed.length > 0 ? `one of ${allowed.join(", ")}` : "no value allowed"),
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
  for (const value of difference(current, old))
    yield { direction: "widens", ...topic, path, message: `${measure} may now be ${quote(value)}` };
  for (const value of difference(old, current))
    yield { direction: "narrows", ...topic, path, message: `${measure} may no longer be ${quote(value)}` };
}

/** The values that all of the lists allow. Nothing if there is no list. */
function allowedBy(group: readonly Constraint[]): Set<string> | undefined {
  const [first, ...rest] = group.flatMap(({ allowed }) => (allowed ? [new Set(allowed)] : []));
  return first && new Set([...first].filter((value) => rest.every((other) => other.has(value))));
}
