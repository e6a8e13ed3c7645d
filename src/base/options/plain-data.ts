import { type Data, isMap } from "../data.js";
import { quote } from "../text/escape.js";
import { didYouMean, nearest } from "../text/nearest.js";
import { listed } from "../text/phrases.js";

export function isPlainObject(value: unknown): value is Data {
  if (!isMap(value)) return false;
  // Not compared with Object.prototype, because test runners and sandboxes have their own.
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Throws on an unknown option, or on a promise in place of the options. Either could switch a protection off unseen. */
export function refuseUnknown(options: unknown, names: readonly string[]): void {
  if (!isPlainObject(options)) throw new TypeError(`expected a plain object with ${listed(names, "or")}`);
  for (const name in options) {
    if (names.includes(name)) continue;
    const advice = didYouMean(nearest(name, names)) ?? `expected ${listed(names, "or")}`;
    throw new TypeError(`unknown option ${quote(name)}; ${advice}`);
  }
}
