/** The conditions that a framework's own filters put on a tool. */
import { ALWAYS, both, either, isAlways, unless, type Ways } from "../conditions.js";
import { branchesOf, testAt } from "./evaluate/branches.js";
import { elementsOf, option } from "./evaluate/members.js";
import { type Origin, type Test, union, type Value } from "./evaluate/values.js";
import { ENABLED_KEYS } from "./options/tool-details.js";
import type { Match } from "./recognise.js";

const NEVER: Ways<Test> = [];

/** The ways in which a value lets something through. Where the value is absent, nothing is kept out. */
function passing(value: Value, pass: (part: Value) => Ways<Test>): Ways<Test> {
  const branches = branchesOf(value);
  const present = branches.reduce((all, [, ways]) => either(all, ways), NEVER);
  const absent = isAlways(present)
    ? NEVER
    : present.reduce<Ways<Test>>((all, way) => both(all, unless(way)), ALWAYS);
  return branches.reduce((all, [known, ways]) => either(all, both(ways, pass(known))), absent);
}

const depending = (on: Value, at: Origin): Ways<Test> => [[{ test: testAt(at, on), holds: true }]];

/** `activeTools: ["peek"]`. */
export const waysIntoList = (name: string, list: Value, at: Origin): Ways<Test> =>
  passing(list, (names) =>
    branchesOf(union(elementsOf(names, at))).reduce((all, [known, ways]) => {
      if (known.kind !== "literal") return either(all, both(ways, depending(known, at)));
      return known.value === name ? either(all, ways) : all;
    }, NEVER),
  );

/** `is_enabled=is_staff`. A name that is itself conditional, as in a loop over a filtered table, counts too. */
export function waysEnabled({ value, name }: Match): Ways<Test> {
  const enabled = passing(option(value, ...ENABLED_KEYS), (flag) =>
    flag.kind === "literal" ? (flag.value ? ALWAYS : NEVER) : depending(flag, value),
  );
  const given = typeof name === "object" ? name : value.kind === "call" ? value.decorates : undefined;
  const named = given ? branchesOf(given).reduce((all, [, ways]) => either(all, ways), NEVER) : NEVER;
  return both(enabled, named.length > 0 ? named : ALWAYS);
}
