interface TrieNode<Value> {
  readonly next: Map<string, TrieNode<Value>>;
  readonly values: Value[];
}

const emptyNode = <Value>(): TrieNode<Value> => ({ next: new Map(), values: [] });

/** A trie of values by the `:`-separated segments of their names. A lookup costs the same however many there are. */
export class NameIndex<Value> {
  readonly #root = emptyNode<Value>();

  constructor(values: Iterable<Value>, nameOf: (value: Value) => string | undefined) {
    for (const value of values) {
      const name = nameOf(value);
      if (!name) continue;
      let at = this.#root;
      for (const segment of name.split(":")) {
        const next = at.next.get(segment) ?? emptyNode<Value>();
        at.next.set(segment, next);
        at = next;
      }
      at.values.push(value);
    }
  }

  /** The values whose names `name` contains, grouped by name: for `a:b:c`, those of `a`, `b:c` and so on. */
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

  /** Whether the index has a prefix of `name` or an extension of it, as `github` and `github:issues` are. */
  hasRelated(name: string): boolean {
    return this.#follow(name.split(":"), 0) || this.closest(name).length > 0;
  }

  /** Walks down the trie, calling `visit` with the values at each step. Returns whether it reached the last segment. */
  #follow(segments: readonly string[], start: number, visit?: (group: Value[]) => void): boolean {
    let at: TrieNode<Value> | undefined = this.#root;
    for (let index = start; at && index < segments.length; index++) {
      at = at.next.get(segments[index] ?? "");
      if (at?.values.length) visit?.(at.values);
    }
    return at !== undefined;
  }
}
