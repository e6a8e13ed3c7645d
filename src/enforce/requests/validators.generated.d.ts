// scripts/generate.js compiles this from schemas.ts.
import type { StoredRequest } from "./approval-request.js";

export function STORED_REQUEST(value: unknown): value is StoredRequest;
