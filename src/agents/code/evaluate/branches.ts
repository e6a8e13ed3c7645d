/** Keeps track of the conditions under which a value is one thing or another. Every branch is still taken. */
import { ALWAYS, beyond, both, either, implies, isAlways, unless, type Ways } from "../../conditions.js";
import { spend } from "./budget.js";
import { along, defer, distinct, force, NOTHING, running, union } from "./values.js";
import type { Deferred, Field, Known, Origin, Path, Test, Value } from "./values.js";

/** A value that many ways lead to is looked into again only this often. */
const MAX_VISITS = 8;

export const when = (ways: Ways<Test>, value: Value): Value =>
  value === NOTHING || isAlways(ways) ? value : { kind: "union", options: [value], when: ways };

export const testAt = ({ source, span }: Origin, value: Value, kind: Test["kind"] = "branch"): Test => ({
  source,
  span,
  value,
  kind,
});

/** The value, if a test holds. */
export const provided = (test: Test, value: Value) => when([[{ test, holds: true }]], value);

/** The conditions that have been met since an earlier point of the run. */
export const since = (earlier: Path): Ways<Test> => [beyond(earlier, running.path)];

/** The ways in which each thing was reached, in the order that they were first met. */
export class Reached<Thing> extends Map<Thing, Ways<Test>> {
  #visits: Map<Thing, number> | undefined;

  /** Says whether this way is new, so that what lies behind the thing must be visited. */
  add(thing: Thing, ways: Ways<Test>): boolean {
    const known = this.get(thing);
    if (known && (known === ALWAYS || implies(ways, known))) return false;
    this.set(thing, known ? either(known, ways) : ways);
    if (!known) return true;
    const visits = ((this.#visits ??= new Map<Thing, number>()).get(thing) ?? 1) + 1;
    this.#visits.set(thing, visits);
    return visits <= MAX_VISITS || ways === ALWAYS;
  }
}

export type Branch = readonly [Known, Ways<Test>];

/** As `optionsOf`, with the ways in which the value is each thing. */
export function branchesOf(
  value: Value,
  follow?: (deferred: Deferred, ways: Ways<Test>) => boolean,
): Branch[] {
  if (value.kind !== "union" && value.kind !== "deferred") return [[value, ALWAYS]];
  if (value === NOTHING) return [];
  const reached = new Reached<Value>();
  const pending: [Value, Ways<Test>][] = [[value, ALWAYS]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    spend();
    const [part, ways] = next;
    if (!reached.add(part, ways)) continue;
    if (part.kind === "union") {
      const inner = both(ways, part.when ?? ALWAYS);
      for (const option of part.options.toReversed()) pending.push([option, inner]);
    } else if (part.kind === "deferred" && (!part.compute || (follow?.(part, ways) ?? true))) {
      pending.push([force(part), ways]);
    }
  }
  return [...reached].filter(
    (entry): entry is [Known, Ways<Test>] => !/^(union|deferred)$/.test(entry[0].kind),
  );
}

/** Does some work as code that runs only in these ways. With several, none is a condition of its own. */
export function under<Result>(ways: Ways<Test>, work: () => Result): Result {
  const [way = []] = ways;
  return way.length === 0 || ways.length > 1
    ? work()
    : along([...running.path, ...beyond(running.path, way)], work);
}

function readBranches(branches: readonly Branch[], read: (known: Known) => Value): Value[] {
  const kept = branches.length > 1 ? new Set(distinct(branches.map(([known]) => known))) : undefined;
  return branches
    .filter(([known]) => kept?.has(known) ?? true)
    .map(([known, ways]) =>
      when(
        ways,
        under(ways, () => read(known)),
      ),
    );
}

/** Applies `read` to each thing that a value may be, at once. */
export const eachNow = (value: Value, read: (known: Known) => Value): Value =>
  union(readBranches(branchesOf(value), read));

/** Applies `read` to each thing that a value may be. What is deferred stays so, and `onDeferred` is told. */
export function each(
  value: Value,
  read: (known: Known) => Value,
  onDeferred?: (rest: Deferred) => void,
): Value {
  if (value.kind !== "union" && value.kind !== "deferred") return read(value);
  const pending: Value[] = [];
  let isCheap = true;
  const branches = branchesOf(value, (deferred, ways) => {
    pending.push(when(ways, deferred));
    isCheap &&= deferred.isCheap;
    return false;
  });
  const results = readBranches(branches, read);
  if (pending.length === 0) return union(results);
  const rest = defer(() => eachNow(union(pending), read), isCheap);
  onDeferred?.(rest);
  return union([...results, rest]);
}

/** Runs a turn of a loop as code that needs its element to be there. */
export function withElement(element: Value, turn: (element: Value) => Value): Value {
  if (element.kind !== "union" || !element.when) return turn(element);
  return when(
    element.when,
    under(element.when, () => withElement(union(element.options), turn)),
  );
}

/**
 * What is left of a value once code has replaced or removed it. It is never quite gone, since the code that does so
 * may not have run.
 */
export function superseded({ value, madeOn }: Pick<Field, "value" | "madeOn">, at: Origin): Value {
  const way = beyond(madeOn, running.path);
  return way.length > 0 ? when(unless(way), value) : provided(testAt(at, NOTHING), value);
}
