/** The one place where options are compared. A message names an option, and never gives its value. */
import { someOf } from "../../base/text/phrases.js";
import { claudeTargets } from "../../agents/coding/clients/claude-rules.js";
import { coversTarget } from "../../agents/coding/policy.js";
import type { Option, Options } from "../../agents/model.js";
import { isSame, keyOfTerm, textsIn } from "../../agents/terms.js";
import { named } from "../wording.js";
import { changeIn, type NodeChange, type Subject } from "./node-change.js";

const NONE: Options = new Map();

/** The names of the options that differ. */
const differingOptions = (before = NONE, after = NONE): string[] =>
  [...new Set([...after.keys(), ...before.keys()])].filter(
    (name) => !isSame(before.get(name)?.value, after.get(name)?.value),
  );

/** Equal for equal options, unless something in them was renamed. */
export const keyOfOptions = (options = NONE) =>
  keyOfTerm(Array.from(options, ([name, { value }]) => keyOfTerm([name, value])).sort());

const PHRASES = new Map([
  ["class", "is of another class"],
  ["...", "has a change in the options that it gets from elsewhere"],
  ["source", "has a change in what feeds it"],
]);

export function optionChanges(
  subject: Subject,
  before = NONE,
  after = NONE,
  isTold: (name: string) => boolean = () => false,
): NodeChange[] {
  return differingOptions(before, after)
    .filter((name) => !isTold(name))
    .flatMap((name) => {
      const [was, now] = [before.get(name), after.get(name)];
      const more = {
        place: now?.at ?? subject.place,
        cause: keyOfTerm([name, was?.value ?? [], now?.value ?? []]),
      };
      const [old, current] = [rulesIn(was), rulesIn(now)];
      if (old && current)
        return ruleChanges(subject, name, (now ?? was)?.sense === "allows", old, current).map((one) => ({
          ...one,
          ...more,
        }));
      const how = !was
        ? "has the new option"
        : !now
          ? "no longer has the option"
          : "has a change in the option";
      return changeIn("unclear", subject, PHRASES.get(name) ?? `${how} ${named(name)}`, more);
    });
}

/** The rules of a list that allows or denies, if all of them are plain text. An option that is absent has none. */
const rulesIn = (option: Option | undefined) => (option ? option.sense && textsIn(option.value) : []);

function ruleChanges(
  subject: Subject,
  name: string,
  allows: boolean,
  before: readonly string[],
  after: readonly string[],
): NodeChange[] {
  const targetsOf = (rule: string) => claudeTargets(rule, allows ? "allow" : "deny");
  // What stands in a rule's brackets may be a secret, so only its tool is named.
  const beyond = (others: readonly string[], rules: readonly string[]) => {
    const known = others.flatMap(targetsOf);
    const isCovered = (rule: string) =>
      targetsOf(rule).every((one) => known.some((other) => coversTarget(other, one)));
    return [...new Set(rules.filter((rule) => !isCovered(rule)).map((rule) => rule.replace(/\(.*/s, "")))];
  };
  const row = (widens: boolean, how: string, tools: readonly string[]) =>
    tools.length > 0
      ? [changeIn(widens ? "widens" : "narrows", subject, `${how} for ${someOf(tools)} in ${named(name)}`)]
      : [];
  return [
    ...row(allows, "has a new rule", beyond(before, after)),
    ...row(!allows, "has lost a rule", beyond(after, before)),
  ];
}
