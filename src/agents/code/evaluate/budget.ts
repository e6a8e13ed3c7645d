/**
 * Bounds the work that one piece of code may cause. It counts steps and not time, so that the same code gives
 * the same result on every machine. Evaluation never awaits, so these counters serve the whole process.
 */

/** None of these decides whether a tool is found: work that one cuts short is done later, or leaves an open place. */
export const LIMITS = {
  /** How many steps code is followed while it shows nothing new: code that speaks of tools, and other code. */
  patientSteps: 15_000,
  briefSteps: 2000,
  /** What any module or uncalled function may spend, and what each character of it adds. */
  baseSteps: 100_000,
  stepsPerCharacter: 20,
  /** A call this deep is put off. */
  callDepth: 24,
  /** After this many runs in a row that showed nothing new, a call is run only with arguments that it has not had. */
  idleRuns: 3,
  /** What calls that were put off may spend in all before they are skimmed, and then what each may while it declares nothing. */
  thoroughSteps: 1_500_000,
  skimmingSteps: 20_000,
};

/** Steps that may still be spent. It is made once and thrown as it is, since a stack trace costs more than they do. */
export class Allowance extends Error {
  left = Infinity;
  readonly steps: () => number;

  constructor(steps: () => number) {
    super("the allowance is spent");
    this.steps = steps;
  }
}

const BUDGET = new Allowance(() => Infinity);
export const PATIENT = new Allowance(() => LIMITS.patientSteps);
export const BRIEF = new Allowance(() => LIMITS.briefSteps);
/** Unlike the others, it is renewed only when something is declared. */
export const SKIMMING = new Allowance(() => LIMITS.skimmingSteps);

export function spend(steps = 1): void {
  if ((BUDGET.left -= steps) < 0) throw BUDGET;
  if ((SKIMMING.left -= steps) < 0) throw SKIMMING;
  if ((PATIENT.left -= steps) < 0) throw PATIENT;
  if ((BRIEF.left -= steps) < 0) throw BRIEF;
}

/** Does some work with a budget of its own, and gives the steps that are left: fewer than none if it did not end. */
export function withBudget(steps: number, work: () => void): number {
  const outer = [BUDGET.left, SKIMMING.left, PATIENT.left, BRIEF.left] as const;
  BUDGET.left = steps;
  SKIMMING.left = PATIENT.left = BRIEF.left = Infinity;
  try {
    work();
    return BUDGET.left;
  } catch (error) {
    // A full stack is a RangeError.
    if (error === BUDGET || error instanceof RangeError) return -1;
    throw error;
  } finally {
    [BUDGET.left, SKIMMING.left, PATIENT.left, BRIEF.left] = outer;
  }
}

/** Does some work for as long as it keeps showing something new, and gives nothing if it is cut short. */
export function tentatively<Result>(
  patience: Allowance,
  work: () => Result,
  steps = patience.steps(),
): Result | undefined {
  if (patience.left !== Infinity) return work();
  patience.left = steps;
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
export function renew(isDeclaration: boolean): void {
  for (const patience of isDeclaration ? [PATIENT, BRIEF, SKIMMING] : [PATIENT, BRIEF])
    patience.left = Math.max(patience.left, patience.steps());
}
