import { groupByKeys } from "../base/group.js";

/** Pairs old with new by the first key that they share, trying each kind of key in turn on what is left. */
export function pairUp<Value>(
  before: readonly Value[],
  after: readonly Value[],
  keys: readonly ((value: Value) => string | undefined)[],
) {
  const partners = new Map<Value, Value>();
  const unpaired = new Set(before);
  for (const keyOf of keys) {
    const waiting = after.filter((value) => !partners.has(value));
    if (waiting.length === 0 || unpaired.size === 0) break;
    const candidates = groupByKeys([...unpaired].reverse(), (value) => [keyOf(value) ?? []].flat());
    for (const value of waiting) {
      const key = keyOf(value);
      const partner = key === undefined ? undefined : candidates.get(key)?.pop();
      if (partner === undefined) continue;
      partners.set(value, partner);
      unpaired.delete(partner);
    }
  }
  return { partners, unpaired };
}
