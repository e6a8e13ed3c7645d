interface Branch<Value> {
  readonly next: Map<string, Branch<Value>>;
  readonly values: Value[];
}

const branch = <Value>(): Branch<Value> => ({ next: new Map(), values: [] });

/** Values filed under normalised names, and found by whole segments in time that ignores how many there are. */
export class NameIndex<Value> {
  readonly #root = branch<Value>();

  constructor(values: Iterable<Value>, nameOf: (value: Value) => string | undefined) {
    for (const value of values) {
      const name = nameOf(value);
      if (!name) continue;
      let at = this.#root;
      for (const segment of name.split(":")) {
        const next = at.next.get(segment) ?? branch<Value>();
        at.next.set(segment, next);
        at = next;
      }
      at.values.push(value);
    }
  }

  /** The values whose name is a run of `name`'s segments, in one group for each such name. */
  within(name: string): (readonly Value[])[] {
    const segments = name.split(":");
    const groups = new Set<Value[]>();
    for (let start = 0; start < segments.length; start++)
      this.#follow(segments, start, (group) => groups.add(group));
    return [...groups];
  }

  /** The values under the longest name that `name` begins with. */
  closest(name: string): readonly Value[] {
    let last: readonly Value[] = [];
    this.#follow(name.split(":"), 0, (group) => (last = group));
    return last;
  }

  /** Whether some name here begins `name`, or begins with it. */
  hasRelated(name: string): boolean {
    return this.#follow(name.split(":"), 0) || this.closest(name).length > 0;
  }

  /** Tells `passing` of each group on the way, and says whether the way went on to the last segment. */
  #follow(segments: readonly string[], start: number, passing?: (group: Value[]) => void): boolean {
    let at: Branch<Value> | undefined = this.#root;
    for (let index = start; at && index < segments.length; index++) {
      at = at.next.get(segments[index] ?? "");
      if (at?.values.length) passing?.(at.values);
    }
    return at !== undefined;
  }
}
