/** `Map.groupBy`, for values that may belong under several keys. */
export function fileBy<Value>(values: Iterable<Value>, keysOf: (value: Value) => Iterable<string>) {
  const filed = new Map<string, Value[]>();
  for (const value of values) {
    for (const key of keysOf(value)) {
      const group = filed.get(key);
      if (group) group.push(value);
      else filed.set(key, [value]);
    }
  }
  return filed;
}
