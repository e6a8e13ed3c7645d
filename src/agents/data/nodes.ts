import type { Node, Span } from "../../base/source/node.js";

/** What could be read of a file, and where the rest could not. */
export interface Parsed {
  readonly documents: readonly Node[];
  readonly mistake?: Span;
}

export const childOf = (node: Node | undefined, key: string) => node?.entries?.get(key)?.node;

export function textAt(node: Node | undefined, key: string): string | undefined {
  const value = childOf(node, key)?.value;
  return typeof value === "string" ? value : undefined;
}

/** A node and those within it, down to `depth` levels. */
export function descendants(node: Node, depth: number): Node[] {
  const children = node.items ?? Array.from(node.entries?.values() ?? [], (entry) => entry.node);
  return [node, ...(depth > 0 ? children.flatMap((child) => descendants(child, depth - 1)) : [])];
}
