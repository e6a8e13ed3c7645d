// scripts/generate.js compiles these from schemas.ts.
import type { Validator } from "../../base/schema/violations.js";

export const TRACE_LINE: Validator;
export const CHAIN_LINK: Validator;
export const AUDIT_ENTRY: Validator;
export const AUDIT_OUTCOME: Validator;
