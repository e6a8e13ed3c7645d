/** What changed on the edges from one agent to one thing: their conditions, their guard and their options. */
import { implies, isAlways, simplified } from "../../agents/conditions.js";
import type { Condition, Grant, Node } from "../../agents/model.js";
import { mergedOptions } from "../../agents/merged-options.js";
import { isSame, keyOfTerm, type Term } from "../../agents/terms.js";
import { guardChanges } from "./kept-tools.js";
import { changeIn, type NodeChange, type Subject } from "./node-change.js";
import { optionChanges } from "./options.js";

type Ways = readonly (readonly Condition[])[];

/** The ways of both sides, with one term for each test that they share. */
function waysOf(...sides: (readonly Grant<Node>[])[]): Ways[] {
  const tests: Term[] = [];
  function shared(test: Term): Term {
    const known = tests.find((other) => isSame(other, test));
    if (known === undefined) tests.push(test);
    return known ?? test;
  }
  return sides.map((grants) =>
    simplified(
      grants.flatMap(({ when = [[]] }) =>
        when.map((way) => way.map((one) => ({ ...one, test: shared(one.test) }))),
      ),
    ),
  );
}

/** `relation` completes "is always …": `given to "desk"`. */
function conditionChanges(subject: Subject, relation: string, was: Ways, now: Ways): NodeChange[] {
  const [isNoWider, isNoNarrower] = [implies(now, was), implies(was, now)];
  if (isNoWider && isNoNarrower) return [];
  const lacking = (ways: Ways, others: Ways) =>
    ways
      .flat()
      .filter((one) => !others.flat().some(({ test, holds }) => test === one.test && holds === one.holds));
  const [gained, lost] = [lacking(now, was), lacking(was, now)];
  // One filter is a condition of many tools, each time with other values.
  const where = (gained[0] ?? lost[0])?.at;
  const more = {
    cause: keyOfTerm([relation, where ? [where.file, String(where.span.start)] : subject.subject]),
    place: gained[0]?.at ?? subject.place,
  };
  if (isNoWider)
    return [
      changeIn(
        "narrows",
        subject,
        `is now ${relation} only on a ${isAlways(was) ? "" : "further "}condition`,
        more,
      ),
    ];
  if (isAlways(now))
    return [changeIn("widens", subject, `was ${relation} on a condition, and now always is`, more)];
  return [changeIn("unclear", subject, `is now ${relation} on another condition`, more)];
}

export function grantChanges(
  subject: Subject,
  relation: string,
  before: readonly Grant<Node>[],
  after: readonly Grant<Node>[],
  isTold?: (option: string) => boolean,
): NodeChange[] {
  const [was = [], now = []] = waysOf(before, after);
  const guardOf = (grants: readonly Grant<Node>[]) =>
    grants.every(({ guard }) => guard)
      ? mergedOptions(grants.flatMap(({ guard }) => guard ?? []))
      : undefined;
  const optionsOf = (grants: readonly Grant<Node>[]) =>
    mergedOptions(grants.map(({ options }) => options ?? new Map()));
  return [
    ...conditionChanges(subject, relation, was, now),
    ...guardChanges(subject, guardOf(before), guardOf(after)),
    ...optionChanges(
      { ...subject, phrase: `${subject.phrase}, as it is ${relation},` },
      optionsOf(before),
      optionsOf(after),
      isTold,
    ),
  ];
}
