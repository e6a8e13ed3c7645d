/**
 * Bounds the work that one piece of code may cause. It counts steps and not time, so that the same code gives
 * the same result on every machine. Evaluation never awaits, so these counters serve the whole process.
 */

/** Steps that may still be spent. It is made once and thrown as it is, since a stack trace costs more than they do. */
class Allowance extends Error {
  left = Infinity;
  readonly steps: number;

  constructor(steps: number) {
    super("the allowance is spent");
    this.steps = steps;
  }
}

const BUDGET = new Allowance(Infinity);
/** How long code is followed while it shows nothing new: code that speaks of tools, and other code. */
export const PATIENT = new Allowance(15_000);
export const BRIEF = new Allowance(2000);

export function spend(steps = 1): void {
  if ((BUDGET.left -= steps) < 0) throw BUDGET;
  if ((PATIENT.left -= steps) < 0) throw PATIENT;
  if ((BRIEF.left -= steps) < 0) throw BRIEF;
}

/** Does some work with a budget of its own, and says whether it came to its end. A full stack ends it too. */
export function withBudget(steps: number, work: () => void): boolean {
  const outer = [BUDGET.left, PATIENT.left, BRIEF.left] as const;
  [BUDGET.left, PATIENT.left, BRIEF.left] = [steps, Infinity, Infinity];
  try {
    work();
    return true;
  } catch (error) {
    if (error === BUDGET || error instanceof RangeError) return false;
    throw error;
  } finally {
    [BUDGET.left, PATIENT.left, BRIEF.left] = outer;
  }
}

/** Does some work for as long as it keeps showing something new, and gives nothing if it is cut short. */
export function tentatively<Result>(patience: Allowance, work: () => Result): Result | undefined {
  if (patience.left !== Infinity) return work();
  patience.left = patience.steps;
  try {
    return work();
  } catch (error) {
    if (error !== patience) throw error;
    return undefined;
  } finally {
    patience.left = Infinity;
  }
}

/** Something new was seen. */
export function renew(): void {
  for (const patience of [PATIENT, BRIEF]) if (patience.left !== Infinity) patience.left = patience.steps;
}
