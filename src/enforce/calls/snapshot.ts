import { types } from "node:util";
import { isPlainObject } from "../../base/options/plain-data.js";
import { MAX_DEPTH } from "../../base/source/faults.js";
import { isList, isMap } from "../../base/data.js";

/** With shared references, a small value can take exponential time to copy, so the work is capped. */
const MAX_VALUES = 1_000_000;

/** A private deep copy, or the reason that the value cannot be copied. */
export type Snapshot =
  { readonly copied: true; readonly value: unknown } | { readonly copied: false; readonly flaw: string };

/** Copies plain data: what JSON holds, and any number, bigints, dates and bytes. Each getter runs once. */
export function snapshot(original: unknown): Snapshot {
  let values = 0;
  let flaw = "a property that throws when read";
  function refuse(reason: string): never {
    throw new TypeError((flaw = reason));
  }
  function copy(value: unknown, depth: number): unknown {
    if (++values > MAX_VALUES) refuse(`more than ${MAX_VALUES} values`);
    if (typeof value === "function" || typeof value === "symbol") refuse(`a ${typeof value}`);
    if (typeof value !== "object" || value === null) return value;
    if (depth > MAX_DEPTH) refuse(`a cycle, or more than ${MAX_DEPTH} levels`);
    if (isList(value)) return Array.from(value, (item) => copy(item, depth + 1));
    if (!isPlainObject(value)) return copyOfInstance(value) ?? refuse("an instance of a class");
    // Spreading defines properties, so that a key named __proto__ stays a key.
    const fields = { ...value };
    for (const key of Object.keys(fields)) fields[key] = copy(fields[key], depth + 1);
    return fields;
  }
  try {
    return { copied: true, value: copy(original, 1) };
  } catch {
    return { copied: false, flaw };
  }
}

/** `util.types` also knows a date or bytes from another realm, which `instanceof` does not. */
function copyOfInstance(value: object): Date | Uint8Array | undefined {
  if (types.isDate(value)) return new Date(value);
  if (!types.isUint8Array(value)) return undefined;
  return Buffer.isBuffer(value) ? Buffer.from(value) : new Uint8Array(value);
}

/** Two snapshots have the same fingerprint only if they hold the same data. The order of keys does not count. */
export function fingerprint(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  // A snapshot's dates were made in this realm.
  if (value instanceof Date) return `date(${value.getTime()})`;
  if (ArrayBuffer.isView(value)) return `bytes(${Buffer.from(value as Uint8Array).toString("base64")})`;
  if (isList(value)) return `[${value.map(fingerprint).join()}]`;
  if (!isMap(value)) return String(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const fields = keys.sort().map((key) => `${JSON.stringify(key)}:${fingerprint(value[key])}`);
  return `{${fields.join()}}`;
}
