import { withBudget } from "../evaluate/budget.js";

/** Counts the pass's work in steps and not in time, so that results repeat. It never awaits, so one counter serves all. */
let steps = 0;

export function spend(amount = 1): void {
  steps += amount;
}

export const stepsTaken = () => steps;

/** What the evaluator may spend to work out one value. */
const STEPS = 200_000;

export function bounded<Result>(work: () => Result[]): Result[] {
  let results: Result[] = [];
  withBudget(STEPS, () => (results = work()));
  return results;
}
