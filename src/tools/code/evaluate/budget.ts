/**
 * Bounds the work that one piece of code may cause. It counts steps and not time, so that the same code gives
 * the same result on every machine. Evaluation never awaits, so one counter serves the whole process.
 */

class BudgetSpent extends Error {}

let remaining = Infinity;
let spent = 0;

/** A clock that counts steps. */
export const stepsSpent = () => spent;

export function spend(steps = 1): void {
  spent += steps;
  remaining -= steps;
  if (remaining < 0) throw new BudgetSpent();
}

/** Does some work with a budget of its own, and says whether it came to its end. A full stack ends it too. */
export function withBudget(steps: number, work: () => void): boolean {
  const outer = remaining;
  remaining = steps;
  try {
    work();
    return true;
  } catch (error) {
    if (error instanceof BudgetSpent || error instanceof RangeError) return false;
    throw error;
  } finally {
    remaining = outer;
  }
}
