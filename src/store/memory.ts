import { heapPush, heapShift } from "./heap.js";
import {
  type Entry,
  type NumberKind,
  type Queue,
  type QueueKind,
  storeOver,
  type Tables,
} from "./operations.js";
import type { Store } from "./store.js";

/** State that lasts as long as the process. */
export function createMemoryStore(): Store {
  const numbers: Record<NumberKind, Map<string, number>> = {
    episode: new Map(),
    forgotten: new Map(),
    nonce: new Map(),
    share: new Map(),
  };
  const heaps: Record<QueueKind, Map<string, Entry[]>> = {
    events: new Map(),
    grants: new Map(),
    expiries: new Map(),
    nonces: new Map(),
  };
  const tables: Tables = {
    get: (kind, key) => numbers[kind].get(key),
    set: (kind, key, value) => numbers[kind].set(key, value),
    delete: (kind, key) => numbers[kind].delete(key),
    queue: (kind, key) => new HeapQueue(heaps[kind], key),
  };
  return storeOver(
    (work) => Promise.resolve(work(tables)),
    () => Promise.resolve(),
  );
}

class HeapQueue implements Queue {
  readonly #heap: Entry[];

  constructor(
    private readonly heaps: Map<string, Entry[]>,
    private readonly key: string,
  ) {
    this.#heap = heaps.get(key) ?? [];
  }

  size(): number {
    return this.#heap.length;
  }

  first(): Entry | undefined {
    return this.#heap[0];
  }

  push(entry: Entry): void {
    if (this.#heap.length === 0) this.heaps.set(this.key, this.#heap);
    heapPush(this.#heap, entry);
  }

  shift(): void {
    heapShift(this.#heap);
    if (this.#heap.length === 0) this.heaps.delete(this.key);
  }
}
