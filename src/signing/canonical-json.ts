// JSON as Python's `json.dumps(value, sort_keys=True, separators=(",", ":"))` writes it.
import { isPlainObject } from "../base/options/plain-data.js";
import { MAX_DEPTH, literalsOf } from "./json-reader.js";

interface JsonStyle {
  /** Top-level keys to leave out. */
  readonly omit?: readonly string[];
  /** Spells NaN and the infinities, for readers that do not take Python's bare words. */
  readonly nonFinite?: (value: number) => string;
}

const NEEDS_ESCAPING = /[^ !#-[\]-~]/;
const NOT_ASCII = /[\x7f-\uffff]/g;

/**
 * Writes `value` in the one form that Beacon signs: sorted keys, no spaces, and ASCII only.
 *
 * @example
 * canonicalJson({ b: 1, a: "é" }); // {"a":"\u00e9","b":1}
 *
 * @throws TypeError for what `JSON.stringify` would silently lose, such as a Map, or for more than 100 levels.
 */
export function canonicalJson(value: unknown): string {
  return writeJson(value, {});
}

export function writeJson(root: unknown, { omit = [], nonFinite = String }: JsonStyle): string {
  function write(value: unknown, depth: number, literal?: string): string {
    if (typeof value === "string") return writeString(value);
    if (typeof value === "number") {
      const isAsRead = literal !== undefined && Object.is(Number(literal), value);
      if (isAsRead) return Number.isFinite(value) ? writeFloat(value) : literal;
      return Number.isFinite(value) ? writeNumber(value) : nonFinite(value);
    }
    if (value === null || typeof value === "boolean" || typeof value === "bigint") return String(value);
    if (value instanceof Date) return write(value.toJSON(), depth);
    if (typeof value !== "object") throw new TypeError(`JSON cannot hold a value of type ${typeof value}`);
    if (depth === MAX_DEPTH) throw new TypeError(`JSON may nest ${MAX_DEPTH} levels at most`);

    const literals = literalsOf(value);
    if (Array.isArray(value)) {
      return `[${Array.from(value, (item, index) => write(item, depth + 1, literals?.get(index))).join()}]`;
    }
    if (!isPlainObject(value)) throw new TypeError("JSON holds plain objects only, not instances of a class");
    let members = "";
    for (const key of Object.keys(value).sort(byCodePoint)) {
      if (value[key] === undefined || (depth === 0 && omit.includes(key))) continue;
      members += `${members && ","}${writeString(key)}:${write(value[key], depth + 1, literals?.get(key))}`;
    }
    return `{${members}}`;
  }
  return write(root, 0);
}

function writeString(text: string): string {
  if (!NEEDS_ESCAPING.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(
    NOT_ASCII,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A number is an integer when `JSON.stringify` writes it as one, so that a signature survives that too. */
function writeNumber(value: number): string {
  return Number.isInteger(value) && Math.abs(value) < 1e21 ? String(value) : writeFloat(value);
}

function writeFloat(value: number): string {
  const size = Math.abs(value);
  if (size === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  if (size < 1e-4 || size >= 1e16) return value.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function byCodePoint(left: string, right: string): number {
  for (let index = 0; ; index++) {
    const a = left.codePointAt(index) ?? -1;
    const b = right.codePointAt(index) ?? -1;
    if (a !== b || a === -1) return a - b;
  }
}
