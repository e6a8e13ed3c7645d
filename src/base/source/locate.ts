import { escapeRegExp } from "../text/escape.js";
import type { Lines } from "./lines.js";
import { type MapEntry, type Node, type Span, UNKNOWN } from "./node.js";
import type { Path } from "../data.js";

/** A place in a document, given as a path into its data. `locate` finds the text for it. */
export interface Place {
  readonly path: Path;
  /** Narrows the place to the last key of the path, or to some characters of its text value. */
  readonly at?: "key" | { readonly start: number; readonly end: number };
}

interface Reached {
  readonly node: Node;
  readonly entry?: MapEntry;
  readonly parent?: Node;
  /** The first alias that the path goes through. */
  readonly alias?: Span;
  /** Whether the whole path exists. If not, the other fields describe the deepest part that does. */
  readonly exact: boolean;
}

/** Follows a path, through aliases, to where its value was written. */
export function reach(root: Node, path: Path): Reached {
  let reached: Reached = { node: root, exact: true };
  for (const step of path) {
    const { node: parent } = reached;
    const entry = parent.entries?.get(String(step));
    const next = entry?.node ?? (typeof step === "number" ? parent.items?.[step] : undefined);
    if (!next) return { ...reached, exact: false };
    const repeatsAt = next.target && next.span;
    reached = {
      node: next.target ?? next,
      entry,
      parent,
      alias: reached.alias ?? entry?.mergedAt ?? repeatsAt,
      exact: true,
    };
  }
  return reached;
}

/**
 * The text to underline for a place. A value that comes through an alias is shown at the alias, and a map or list
 * of several lines at its key or its first entry.
 */
export function locate(root: Node, { path, at }: Place, text: string, lines: Lines): Span {
  const { node, entry, alias, exact } = reach(root, path);
  const ownKey = entry && !entry.mergedAt && !reach(root, path.slice(0, -1)).alias ? entry.key : undefined;
  if (ownKey && (at === "key" || !exact)) return ownKey;
  if (alias) return alias;
  const { span } = node;
  if (exact && typeof at === "object" && typeof node.value === "string") {
    return findWords(node.value, at, text, span) ?? span;
  }
  const line = lines.lineAt(span.start);
  const isMultiline = (node.entries ?? node.items) && span.end > lines.endOf(line);
  if (!isMultiline) return span.start === span.end && ownKey ? ownKey : span;
  if (ownKey) return ownKey;
  const [first] = node.entries?.values() ?? [];
  if (first?.key.start !== span.start) return { start: span.start, end: span.start + 1 };
  return first.node.span.end > lines.endOf(line)
    ? first.key
    : { start: span.start, end: first.node.span.end };
}

/** Finds part of a string value in the source text. Quotes, escapes and folded lines make the offsets differ. */
function findWords(value: string, part: Span, text: string, span: Span): Span | undefined {
  const words = value.slice(part.start, part.end).split(/\s+/);
  const pattern = new RegExp(words.map(escapeRegExp).join(String.raw`(?:\s|\\[nrt])+`), "g");
  const earlier = value.slice(0, part.start).match(pattern)?.length ?? 0;
  const written = text.slice(span.start, span.end);
  pattern.lastIndex = /^[|>].*/.exec(written)?.[0].length ?? 0;
  const match = Array.from(written.matchAll(pattern))[earlier];
  return match && { start: span.start + match.index, end: span.start + match.index + match[0].length };
}

/** Visits every node with its path, following aliases. It does not enter a key for which `skip` is true. */
export function walk(
  root: Node,
  visit: (node: Node, path: Path) => void,
  skip?: (key: string) => boolean,
): void {
  const path: (string | number)[] = [];
  function descend(written: Node): void {
    const node = written.target ?? written;
    visit(node, path);
    node.items?.forEach(enter);
    node.entries?.forEach((entry, key) => {
      if (!skip?.(key)) enter(entry.node, key);
    });
  }
  function enter(child: Node, step: string | number): void {
    path.push(step);
    descend(child);
    path.pop();
  }
  descend(root);
}

/** The paths of the values, and of the maps whose keys, cannot be known before run time. */
export function unknownPaths(root: Node): Path[] {
  const paths: Path[] = [];
  walk(root, (node, path) => {
    if (node.value === UNKNOWN || node.open) paths.push([...path]);
  });
  return paths;
}
