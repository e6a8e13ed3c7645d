// The bound on one evaluation's work. Macros multiply, and the caller chooses how large the arguments are.
import { isList } from "../../base/data.js";
import { isPlainObject } from "../../base/options/plain-data.js";
import { FatalError } from "./errors.js";

const MAX_STEPS = 5_000_000;
const CHARACTERS_PER_STEP = 16;

export interface StepCount {
  steps: number;
}

export function spend(count: StepCount, steps: number): void {
  if ((count.steps += steps) > MAX_STEPS) throw new FatalError(`it takes more than ${MAX_STEPS} steps`);
}

/** Pays for an operation that may read all of a value. */
export function spendOnReading(count: StepCount, value: unknown): void {
  if (typeof value === "string" || ArrayBuffer.isView(value)) {
    spend(count, Math.floor((value as string | Uint8Array).length / CHARACTERS_PER_STEP));
  } else if (isList(value) || isPlainObject(value)) {
    const parts: unknown[] = Object.values(value);
    spend(count, parts.length);
    for (const part of parts) spendOnReading(count, part);
  }
}
