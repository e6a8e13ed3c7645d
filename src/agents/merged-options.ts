import type { Option, Options } from "./model.js";
import { oneOf, type Term } from "./terms.js";

/** The options of several places that count as one. That one of them lacks an option is a part of its value. */
export function mergedOptions(all: readonly Options[]): Map<string, Option> {
  const merged = new Map<string, Option>();
  for (const options of all) {
    for (const [name, option] of options) {
      if (merged.has(name)) continue;
      const values = all.map((other): Term => other.get(name)?.value ?? "null");
      merged.set(name, { ...option, value: oneOf(values) });
    }
  }
  return merged;
}
