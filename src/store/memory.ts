import { heapPush, heapShift } from "./heap.js";
import { storeOver, type Entry, type Tables } from "./operations.js";
import type { Store } from "./store.js";

/** State that lasts as long as the process. */
export function createMemoryStore(): Store {
  const numbers = new Map<string, number>();
  const queues = new Map<string, Entry[]>();
  const tables: Tables = {
    get: (key) => numbers.get(key),
    set: (key, value) => numbers.set(key, value),
    delete: (key) => numbers.delete(key),
    size: (queue) => queues.get(queue)?.length ?? 0,
    first: (queue) => queues.get(queue)?.[0],
    push(queue, entry) {
      const heap = queues.get(queue);
      if (heap) heapPush(heap, entry);
      else queues.set(queue, [entry]);
    },
    shift(queue) {
      const heap = queues.get(queue) ?? [];
      heapShift(heap);
      if (heap.length === 0) queues.delete(queue);
    },
  };
  return storeOver(
    (work) => Promise.resolve(work(tables)),
    () => Promise.resolve(),
  );
}
