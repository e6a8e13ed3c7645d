/** Keeps track of the conditions under which a value is one thing or another. Every branch is still taken. */
import { spend } from "./budget.js";
import { and, beyond, not, testAt, TRUE } from "./predicates.js";
import { along, defer, distinct, force, NOTHING, running, union } from "./values.js";
import type { Deferred, Field, Known, Origin, Path, Predicate, Value } from "./values.js";

export const when = (predicate: Predicate, value: Value): Value =>
  value === NOTHING || predicate === TRUE ? value : { kind: "union", options: [value], when: predicate };

/** What has been met since an earlier point of the run. */
export const since = (earlier: Path) => beyond(earlier, running.path);

/** When each thing is reached, in the order that they were first met. */
export class Reached<Thing> extends Map<Thing, Predicate> {
  /**
   * Gives the thing's predicate if the thing is new. A later way to it is added to that same predicate, so what
   * lies behind it need not be visited again.
   */
  add(thing: Thing, predicate: Predicate): Predicate | undefined {
    const known = this.get(thing);
    if (known && known !== TRUE && "parts" in known) known.parts.push(predicate);
    if (known) return undefined;
    const any: Predicate = predicate === TRUE ? TRUE : { kind: "any", parts: [predicate] };
    this.set(thing, any);
    return any;
  }
}

/** A thing that a value may be, and when it is. */
export type Branch = readonly [Known, Predicate];

/** As `optionsOf`, with the condition of each. */
export function branchesOf(value: Value, follow?: (deferred: Deferred, met: Predicate) => boolean): Branch[] {
  if (value.kind !== "union" && value.kind !== "deferred") return [[value, TRUE]];
  if (value === NOTHING) return [];
  // Most values are one thing, behind an import or a condition.
  let [only, met]: [Value, Predicate] = [value, TRUE];
  for (let depth = 0; depth < 8; depth++) {
    if (only.kind === "union" && only.options.length === 1)
      [only, met] = [only.options[0] ?? NOTHING, and(met, only.when ?? TRUE)];
    else if (only.kind === "deferred" && only.value) only = only.value;
    else if (only.kind === "union" || only.kind === "deferred") break;
    else return [[only, met]];
  }
  return branchesOfChoice(only, met, follow);
}

function branchesOfChoice(
  value: Value,
  first: Predicate,
  follow: Parameters<typeof branchesOf>[1],
): Branch[] {
  const found: Branch[] = [];
  const reached = new Reached<Value>();
  const pending: [Value, Predicate][] = [[value, first]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    spend();
    const [part] = next;
    const met = reached.add(...next);
    if (!met) continue;
    if (part.kind === "union") {
      const inner = and(met, part.when ?? TRUE);
      for (const option of part.options.toReversed()) pending.push([option, inner]);
    } else if (part.kind !== "deferred") found.push([part, met]);
    else if (!part.compute || (follow?.(part, met) ?? true)) pending.push([force(part), met]);
  }
  return found;
}

/** Does some work as code that runs only if a predicate is met, and gives its value on that condition. */
const provided = (predicate: Predicate, work: () => Value): Value =>
  predicate === TRUE ? work() : when(predicate, along([...running.path, predicate], work));

function readBranches(branches: readonly Branch[], read: (known: Known) => Value): Value[] {
  const kept = branches.length > 1 ? new Set(distinct(branches.map(([known]) => known))) : undefined;
  return branches
    .filter(([known]) => kept?.has(known) ?? true)
    .map(([known, met]) => provided(met, () => read(known)));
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
  const branches = branchesOf(value, (deferred, met) => {
    pending.push(when(met, deferred));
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
export const withElement = (element: Value, turn: (element: Value) => Value): Value =>
  element.kind === "union" && element.when
    ? provided(element.when, () => withElement(union(element.options), turn))
    : turn(element);

/** A value without the conditions around it. */
export const bare = (value: Value): Value =>
  value.kind === "union" && value.when ? bare(union(value.options)) : value;

const conditionOf = (value: Value): Predicate =>
  value.kind === "union" && value.when ? and(value.when, conditionOf(union(value.options))) : TRUE;

/** Each element once, on any of its conditions. Lists made of filtered copies of one list would otherwise multiply. */
export function withoutRepeats(elements: readonly Value[]): Value[] {
  const reached = new Reached<Value>();
  for (const element of elements) reached.add(bare(element), conditionOf(element));
  return reached.size === elements.length
    ? [...elements]
    : Array.from(reached, ([one, met]) => when(met, one));
}

/**
 * What is left of a value once code has replaced or removed it. It is never quite gone, since the code that does so
 * may not have run.
 */
export function superseded({ value, madeOn }: Pick<Field, "value" | "madeOn">, at: Origin): Value {
  const met = since(madeOn);
  return when(met === TRUE ? testAt(at, NOTHING) : not(met), value);
}
