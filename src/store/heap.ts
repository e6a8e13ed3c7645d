// A binary min-heap in an array: timestamps arrive out of order, and the earliest must leave first.
interface Timed {
  readonly at: number;
}

export function heapPush<Item extends Timed>(heap: Item[], item: Item): void {
  let hole = heap.length;
  while (hole > 0) {
    const above = (hole - 1) >> 1;
    const parent = heap[above];
    if (!parent || parent.at <= item.at) break;
    heap[hole] = parent;
    hole = above;
  }
  heap[hole] = item;
}

export function heapShift(heap: Timed[]): void {
  const last = heap.pop();
  if (!last || heap.length === 0) return;
  let hole = 0;
  for (;;) {
    const left = 2 * hole + 1;
    const below = (heap[left + 1]?.at ?? Infinity) < (heap[left]?.at ?? Infinity) ? left + 1 : left;
    const child = heap[below];
    if (!child || child.at >= last.at) break;
    heap[hole] = child;
    hole = below;
  }
  heap[hole] = last;
}
