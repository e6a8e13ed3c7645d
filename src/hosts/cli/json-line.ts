import { writeJson } from "../../signing/canonical-json.js";
import { printableJson } from "../../base/text/escape.js";

/** Canonical JSON that any reader can parse: Python's bare NaN becomes null, and its infinities overflow. */
export function jsonLine(value: object): string {
  const nonFinite = (number: number) => (Number.isNaN(number) ? "null" : `${Math.sign(number)}e999`);
  return printableJson(writeJson(value, { nonFinite }));
}
