import type { Option, Options } from "./model.js";
import { isInput, oneOf } from "./terms.js";

/** The options of several places that count as one. That one of them lacks an option is a part of its value. */
export function mergedOptions(all: readonly Options[]): Map<string, Option> {
  const merged = new Map<string, Option>();
  for (const options of all) {
    for (const [name, option] of options) {
      if (merged.has(name)) continue;
      const present = all.flatMap((other) => (other.has(name) ? [other.get(name)?.value ?? ""] : []));
      // What a caller passes on may be absent in any case.
      const values = present.length === all.length || present.every(isInput) ? present : [...present, "null"];
      merged.set(name, { ...option, value: oneOf(values) });
    }
  }
  return merged;
}
