/** Offsets into the text, in UTF-16 units; the end is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Stands in the data for a value that cannot be known before run time. */
export const UNKNOWN = Symbol("unknown");

/** A value and where it was written. Every carrier is parsed into these, and nothing else knows its syntax. */
export interface Node {
  readonly value: unknown;
  readonly span: Span;
  readonly items?: readonly Node[];
  readonly entries?: ReadonlyMap<string, MapEntry>;
  /** A map that may have more keys at run time than `entries` shows. */
  readonly open?: boolean;
  /** For an unknown value or an open map, the pieces of code that decide it. Only its carrier reads them. */
  readonly code?: readonly (object | string)[];
  /** For a YAML alias, the node that it repeats. */
  readonly target?: Node;
  /** The language in which a scalar may be rewritten. Absent when its text is not simply its value. */
  readonly syntax?: "yaml" | "json";
  /** What YAML 1.2 makes of a plain scalar, when that differs from `value`. */
  readonly otherReading?: { readonly value: unknown };
}

export interface MapEntry {
  readonly key: Span;
  readonly node: Node;
  /** The alias through which `<<` brought the entry here. */
  readonly mergedAt?: Span;
  /** Deleting its text would do more than delete the key: it hides a merged value, or an alias repeats it. */
  readonly pinned?: boolean;
}

/** Something that stops a text from being read at all. */
export interface Fault {
  readonly message: string;
  readonly help?: string;
  readonly span: Span;
}

export interface Comment {
  /** Without the `#`, `//` or `/*`. */
  readonly text: string;
  readonly span: Span;
}

/** What a carrier holds. With any fault there are no documents, so nothing is judged on a guess. */
export interface Source {
  /** The text that all spans point into. */
  readonly text: string;
  readonly documents: readonly Node[];
  readonly comments: readonly Comment[];
  readonly faults: readonly Fault[];
}

export function unreadable(text: string, faults: readonly Fault[]): Source {
  return { text, documents: [], comments: [], faults };
}

export function listNode(items: readonly Node[], span: Span): Node {
  return { value: items.map((item) => item.value), span, items };
}

export function mapNode(entries: ReadonlyMap<string, MapEntry>, span: Span): Node {
  const value: Record<string, unknown> = {};
  entries.forEach(({ node }, key) => {
    if (key !== "__proto__") value[key] = node.value;
    else Object.defineProperty(value, key, { value: node.value, enumerable: true });
  });
  return { value, span, entries };
}
