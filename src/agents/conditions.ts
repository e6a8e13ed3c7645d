/** The conditions under which something happens, whatever stands for a test. */

/** A test, and whether it must hold or fail. Two outcomes are of one test only if `test` is identical. */
export interface Outcome<Test> {
  readonly test: Test;
  readonly holds: boolean;
}

/** The ways in which something can come about. Each way is a list of outcomes that must all be met. */
export type Ways<Test> = readonly (readonly Outcome<Test>[])[];

export const ALWAYS: readonly (readonly never[])[] = [[]];

/** Real gates have few ways. Past this many, only what they all share is kept, so that the work stays small. */
const MAX_WAYS = 8;

export const isAlways = (ways: Ways<unknown>) => ways === ALWAYS || ways.some((way) => way.length === 0);

const has = <Test>(way: readonly Outcome<Test>[], test: Test, holds: boolean) =>
  way.some((outcome) => outcome.test === test && outcome.holds === holds);

const isWithin = <Test>(part: readonly Outcome<Test>[], way: readonly Outcome<Test>[]) =>
  part.every(({ test, holds }) => has(way, test, holds));

/** Whether the second is met whenever the first is. */
export const implies = <Test>(first: Ways<Test>, second: Ways<Test>) =>
  first.every((way) => second.some((other) => isWithin(other, way)));

/** Drops each test whose outcome makes no difference, and each way that another covers. */
export function simplified<One extends Outcome<unknown>>(
  given: readonly (readonly One[])[],
): readonly (readonly One[])[] {
  if (given.length < 2 || isAlways(given)) return isAlways(given) ? ALWAYS : given;
  const ways = withoutCovered(given);
  for (let isChanged = ways.length <= 2 * MAX_WAYS; isChanged;) {
    isChanged = false;
    for (const [index, way] of ways.entries()) {
      const needless = way.find((outcome) =>
        ways.some(
          (other) =>
            has(other, outcome.test, !outcome.holds) &&
            other.every(({ test, holds }) => test === outcome.test || has(way, test, holds)),
        ),
      );
      if (!needless) continue;
      ways[index] = way.filter((outcome) => outcome !== needless);
      isChanged = true;
    }
  }
  const kept = withoutCovered(ways);
  const [first = []] = kept;
  return kept.length > MAX_WAYS
    ? [first.filter(({ test, holds }) => kept.every((way) => has(way, test, holds)))]
    : kept;
}

function withoutCovered<Way extends readonly Outcome<unknown>[]>(ways: readonly Way[]): Way[] {
  const kept: Way[] = [];
  for (const way of ways.toSorted((a, b) => a.length - b.length)) if (!implies([way], kept)) kept.push(way);
  return kept;
}

export function both<Test>(first: Ways<Test>, second: Ways<Test>): Ways<Test> {
  if (isAlways(first) || isAlways(second)) return isAlways(first) ? second : first;
  const ways = first.flatMap((way) =>
    second.map((other) => [...way, ...other.filter(({ test, holds }) => !has(way, test, holds))]),
  );
  return simplified(ways.filter((way) => !way.some(({ test, holds }) => has(way, test, !holds))));
}
