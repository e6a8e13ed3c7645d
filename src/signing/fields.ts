// Reads an envelope's fields as loosely as the Python library does, so that both accept the same envelopes.
import { canonicalJson } from "./canonical-json.js";
import type { Json } from "./json-reader.js";

const DIGITS = String.raw`\d+(?:_\d+)*`;
const PYTHON_FLOAT = new RegExp(
  `^[+-]?(?:${DIGITS}(?:\\.(?:${DIGITS})?)?|\\.${DIGITS})(?:e[+-]?${DIGITS})?$`,
  "i",
);

/** Absent, null, false, zero, or a string, list or object with nothing in it. */
export function isEmpty(value: Json | undefined): boolean {
  if (typeof value === "object" && value !== null) return Object.keys(value).length === 0;
  return !value && !Number.isNaN(value);
}

export function textOf(value: Json | undefined): string {
  if (typeof value === "string") return value;
  return isEmpty(value) ? "" : canonicalJson(value);
}

/** A finite number, from a number, a numeric string or a boolean. */
export function numberOf(value: Json | undefined): number | undefined {
  if (typeof value === "object") return undefined;
  if (typeof value === "string" && !PYTHON_FLOAT.test(value.trim())) return undefined;
  const number = Number(typeof value === "string" ? value.replaceAll("_", "") : value);
  return Number.isFinite(number) ? number : undefined;
}
