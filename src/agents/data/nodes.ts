import type { Data } from "../../base/data.js";
import type { Node, Span } from "../../base/source/node.js";
import type { Options } from "../model.js";
import { termOfData } from "../terms.js";

/** What could be read of a file, and where the rest could not. */
export interface Parsed {
  readonly documents: readonly Node[];
  readonly mistake?: Span;
  /** It has more values than a small heap can hold, so none was read. */
  readonly isTooDense?: boolean;
}

export const TOO_DENSE: Parsed = { documents: [], mistake: { start: 0, end: 0 }, isTooDense: true };

/** What a YAML alias repeats, or else the node itself. */
export const resolved = (node: Node) => node.target ?? node;

export function childOf(node: Node | undefined, key: string): Node | undefined {
  const child = node?.entries?.get(key)?.node;
  return child && resolved(child);
}

export const childrenOf = (node: Node | undefined): Node[] =>
  (node?.items ?? Array.from(node?.entries?.values() ?? [], (entry) => entry.node)).map(resolved);

export function textAt(node: Node | undefined, key: string): string | undefined {
  const value = childOf(node, key)?.value;
  return typeof value === "string" ? value : undefined;
}

/** A node and those within it, down to `depth` levels. */
export const descendants = (node: Node, depth: number): Node[] => [
  node,
  ...(depth > 0 ? childrenOf(node).flatMap((child) => descendants(child, depth - 1)) : []),
];

/** One option for each key. */
export const optionsOf = (data: Data): Options =>
  new Map(Object.entries(data).map(([name, value]) => [name, { value: termOfData(value) }]));
