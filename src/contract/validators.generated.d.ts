// scripts/generate.js compiles these from schemas.ts: compiling at start-up would take 200 ms.
import type { Validator } from "../base/schema/violations.js";

export const VERSION_1: Validator;
export const COMMON: Validator;
export const ONLY_1_1: Validator;
export const ONLY_1_2: Validator;
export const WITH_TABLE: Validator;
