/** The conditions under which something happens, whatever stands for a test. */

/** A test, and whether it must hold or fail. Two outcomes are of one test only if `test` is identical. */
export interface Outcome<Test> {
  readonly test: Test;
  readonly holds: boolean;
}

/** The ways in which something can come about. Each way is a list of outcomes that must all be met. */
export type Ways<Test> = readonly (readonly Outcome<Test>[])[];

export const ALWAYS: readonly (readonly never[])[] = [[]];

/** Further ways are left out, so that a long run of tests costs little. The result then only looks more conditional. */
const MAX_WAYS = 16;

export const isAlways = (ways: Ways<unknown>) => ways === ALWAYS || ways.some((way) => way.length === 0);

const has = <Test>(way: readonly Outcome<Test>[], test: Test, holds: boolean) =>
  way.some((outcome) => outcome.test === test && outcome.holds === holds);

const isWithin = <Test>(part: readonly Outcome<Test>[], way: readonly Outcome<Test>[]) =>
  part.every(({ test, holds }) => has(way, test, holds));

/** Whether the second is met whenever the first is. */
export const implies = <Test>(first: Ways<Test>, second: Ways<Test>) =>
  first.every((way) => second.some((other) => isWithin(other, way)));

/** The outcomes of one way that another lacks. */
export const beyond = <Test>(known: readonly Outcome<Test>[], way: readonly Outcome<Test>[]) =>
  way === known ? [] : way.filter(({ test, holds }) => !has(known, test, holds));

/** Drops each test whose outcome makes no difference, and each way that another covers. */
export function simplified<One extends Outcome<unknown>>(
  given: readonly (readonly One[])[],
): readonly (readonly One[])[] {
  const ways = given.slice(0, 4 * MAX_WAYS);
  for (let isChanged = ways.length > 1; isChanged;) {
    isChanged = false;
    for (const [index, way] of ways.entries()) {
      const needless = way.find((outcome) => {
        const flipped = way.map((one) => (one === outcome ? { ...one, holds: !one.holds } : one));
        return ways.some((other) => has(other, outcome.test, !outcome.holds) && isWithin(other, flipped));
      });
      if (!needless) continue;
      ways[index] = way.filter((outcome) => outcome !== needless);
      isChanged = true;
    }
  }
  const kept: (readonly One[])[] = [];
  for (const way of ways.sort((a, b) => a.length - b.length)) if (!implies([way], kept)) kept.push(way);
  return isAlways(kept) ? ALWAYS : kept.slice(0, MAX_WAYS);
}

export const either = <Test>(first: Ways<Test>, second: Ways<Test>): Ways<Test> =>
  first === ALWAYS || second === ALWAYS ? ALWAYS : simplified([...first, ...second]);

/** Ways that cannot both be met are kept if there are no others, since a test may come out otherwise the next time. */
export function both<Test>(first: Ways<Test>, second: Ways<Test>): Ways<Test> {
  if (first === ALWAYS || second === ALWAYS) return first === ALWAYS ? second : first;
  const ways = first.flatMap((way) => second.map((other) => [...way, ...beyond(way, other)]));
  const possible = ways.filter((way) => !way.some(({ test, holds }) => has(way, test, !holds)));
  return simplified(possible.length > 0 ? possible : ways);
}

/** The ways in which one way is not met. */
export const unless = <Test>(way: readonly Outcome<Test>[]): Ways<Test> =>
  way.map((outcome) => [{ ...outcome, holds: !outcome.holds }]);
