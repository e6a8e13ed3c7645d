import type { Span } from "../../../base/source/node.js";
import { contentOf } from "../evaluate/progress.js";
import type { Value } from "../evaluate/values.js";

/** For one call, under one name. Code that makes more is a loader, which its callers give the same settings. */
const MAX_VARIANTS = 8;

/** Code that many paths lead to makes the same thing many times. One of each content is enough to describe. */
export function variantsOf<Item>(
  items: readonly Item[],
  valuesOf: (item: Item) => readonly (Value | undefined)[],
): Item[] {
  if (items.length < 2) return [...items];
  const byPlace = new Map<Span | undefined, Set<string>>();
  return items.filter((item) => {
    const values = valuesOf(item);
    const place = values[0] && "span" in values[0] ? values[0].span : undefined;
    const contents = byPlace.get(place) ?? new Set();
    byPlace.set(place, contents);
    if (contents.size >= MAX_VARIANTS) return false;
    const content = contentOf(values);
    const isNew = !contents.has(content);
    contents.add(content);
    return isNew;
  });
}
