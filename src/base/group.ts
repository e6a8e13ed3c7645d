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
