/** `Map.groupBy`, for values that may belong under several keys. */
export function groupByKeys<Value, Key = string>(
  values: Iterable<Value>,
  keysOf: (value: Value) => Iterable<Key>,
) {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    for (const key of keysOf(value)) {
      const group = groups.get(key);
      if (group) group.push(value);
      else groups.set(key, [value]);
    }
  }
  return groups;
}

/** The items of `these` that `those` lacks, in their order. Node 20 has no `Set.prototype.difference`. */
export function difference<Item>(these: Iterable<Item> = [], those: Iterable<Item> = []): Item[] {
  const excluded = new Set(those);
  return [...these].filter((item) => !excluded.has(item));
}
