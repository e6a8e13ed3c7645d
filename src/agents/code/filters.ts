/** The conditions that a framework's own filters put on a tool. */
import { branchesOf } from "./evaluate/branches.js";
import { elementsOf, option } from "./evaluate/members.js";
import { and, anyOf, FALSE, not, testAt, TRUE } from "./evaluate/predicates.js";
import { type Known, NOTHING, type Origin, type Predicate, union, type Value } from "./evaluate/values.js";
import { ENABLED_KEYS } from "./options/tool-details.js";
import type { Match } from "./recognise.js";

const whenAny = (value: Value, test: (known: Known) => Predicate) =>
  anyOf(branchesOf(value).map(([known, met]) => and(met, test(known))));

/** When a filter lets something through. Where there is no filter, nothing is kept out. */
const whenPassing = (filter: Value, passes: (known: Known) => Predicate) =>
  filter === NOTHING ? TRUE : anyOf([whenAny(filter, passes), not(whenAny(filter, () => TRUE))]);

/** `activeTools: ["peek"]`. */
export const whenListed = (name: string, list: Value, at: Origin): Predicate =>
  whenPassing(list, (names) =>
    whenAny(union(elementsOf(names, at)), (known) =>
      known.kind !== "literal" ? testAt(at, known) : known.value === name ? TRUE : FALSE,
    ),
  );

/** `is_enabled=is_staff`. A name that is itself conditional, as in a loop over a filtered table, counts too. */
export function whenEnabled({ value, name }: Match): Predicate {
  const enabled = whenPassing(option(value, ...ENABLED_KEYS), (flag) =>
    flag.kind !== "literal" ? testAt(value, flag) : flag.value ? TRUE : FALSE,
  );
  const given =
    (typeof name === "object" && name !== NOTHING ? name : value.kind === "call" && value.decorates) ||
    NOTHING;
  return branchesOf(given).length > 0
    ? and(
        enabled,
        whenAny(given, () => TRUE),
      )
    : enabled;
}
