// scripts/generate.js compiles these from schemas.ts.
import type { Validator } from "../base/schema/violations.js";

export const CONFIG: Validator;
export const BASELINE: Validator;
