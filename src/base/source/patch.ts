import { reach } from "./locate.js";
import type { MapEntry, Node, Span } from "./node.js";
import { isList, isMap, type Path } from "../data.js";
import { readAsYaml11, readAsYaml12 } from "./scalars.js";

/** A change to the data at one path. It says nothing of syntax, so it works for YAML, JSON and code alike. */
export type Patch =
  | { readonly path: Path; readonly set: string | number | boolean | null }
  | { readonly path: Path; readonly renameTo: string }
  | { readonly path: Path; readonly remove: true };

export interface Edit {
  readonly span: Span;
  readonly text: string;
}

/** The data as it would be after the patch. What the patch does not touch is shared, not copied. */
export function patched(data: unknown, patch: Patch, depth = 0): unknown {
  const step = patch.path[depth];
  if (step === undefined) return "set" in patch ? patch.set : data;
  if (isList(data))
    return data.map((item, index) => (index === step ? patched(item, patch, depth + 1) : item));
  if (!isMap(data)) return data;
  const entries = Object.entries(data).flatMap(([key, value]) => {
    if (key !== step) return [[key, value]];
    if (depth < patch.path.length - 1 || "set" in patch) return [[key, patched(value, patch, depth + 1)]];
    return "renameTo" in patch ? [[patch.renameTo, value]] : [];
  });
  return Object.fromEntries(entries);
}

/** The text edit that makes a patch. Nothing if no edit is sure to change only that. */
export function editFor(root: Node, patch: Patch, text: string): Edit | undefined {
  const { node, entry, parent, alias, exact } = reach(root, patch.path);
  if (!exact) return undefined;
  if ("set" in patch) {
    const empty = node.span.start === node.span.end;
    return node.syntax && !empty ? respell(patch.set, node.span, text, node.syntax === "yaml") : undefined;
  }
  if (!entry || !parent?.entries) return undefined;
  if ("renameTo" in patch) {
    if (parent.entries.has(patch.renameTo) || parent.open) return undefined;
    // In JavaScript's `{ risk }` the key is the value too.
    const shorthand = !/^\s*:/.test(text.slice(entry.key.end, entry.key.end + 80));
    return shorthand ? undefined : respell(patch.renameTo, entry.key, text, /^\w+$/.test(patch.renameTo));
  }
  if (alias || entry.pinned || parent.entries.size === 1) return undefined;
  const siblings = [...parent.entries.values()];
  const previous = siblings[siblings.indexOf(entry) - 1];
  const span = (text[parent.span.start] === "{" ? removalInBraces : removalInBlock)(entry, previous, text);
  return span && { span, text: "" };
}

/** Applies edits in order. One that overlaps an earlier edit is skipped, and left for another pass. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = "";
  let position = 0;
  for (const edit of edits.toSorted((a, b) => a.span.start - b.span.start)) {
    if (edit.span.start < position) continue;
    result += text.slice(position, edit.span.start) + edit.text;
    position = edit.span.end;
  }
  return result + text.slice(position);
}

/** Writes a value in the style of the text that it replaces. */
function respell(value: string | number | boolean | null, span: Span, text: string, mayBeBare: boolean) {
  const unambiguous = (bare: string) => readAsYaml11(bare) === value && readAsYaml12(bare) === value;
  if (typeof value !== "string") {
    const exact = typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    return exact && unambiguous(String(value)) ? { span, text: String(value) } : undefined;
  }
  // These characters need escaping, which YAML, JavaScript and templates each do differently.
  if (/["'`\\$\p{C}]/u.test(value)) return undefined;
  const quote = /^["'`]/.exec(text.charAt(span.start))?.[0];
  const bare = !quote && mayBeBare && /^[a-z_](?:[\w.:-]*\w)?$/i.test(value) && unambiguous(value);
  return { span, text: bare ? value : `${quote ?? '"'}${value}${quote ?? '"'}` };
}

/** The text to delete to remove an entry from `{ … }`, with one comma. Nothing if that is not safe. */
function removalInBraces(
  { key, node }: MapEntry,
  previous: MapEntry | undefined,
  text: string,
): Span | undefined {
  const rest = text.slice(node.span.end);
  const comma = /^\s*,/.exec(rest)?.[0];
  if (comma) return withItsLine(key.start, node.span.end + comma.length, text);
  if (previous && /^\s*,\s*$/.test(text.slice(previous.node.span.end, key.start))) {
    return { start: previous.node.span.end, end: node.span.end };
  }
  // A comment stands between the entry and its comma. After the last entry the comma can stay: a file with
  // comments is not JSON, and the other languages allow a trailing comma.
  return /^\s*\}/.test(rest) ? withItsLine(key.start, node.span.end, text) : undefined;
}

/**
 * The text to delete to remove an entry from a YAML block. Nothing if a block scalar above it (`|` or `>`) would
 * then take in the comment or the blank lines below.
 */
function removalInBlock(
  { key, node }: MapEntry,
  previous: MapEntry | undefined,
  text: string,
): Span | undefined {
  const span = withItsLine(key.start, node.span.end, text);
  const above = previous ? text.slice(previous.key.start, key.start) : "";
  const [gap = "", indent = ""] = /^(?:[ \t]*(?:\r\n?|\n))*([ \t]*)/.exec(text.slice(span.end)) ?? [];
  const deeper = indent.length > key.start - span.start;
  const swallowed = deeper ? /[|>]/.test(above) : gap !== indent && /[|>]\d?\+/.test(above);
  return swallowed ? undefined : span;
}

/** Extends a span over the spaces after it, or over its whole line if nothing else is on that line. */
function withItsLine(start: number, end: number, text: string): Span {
  const [after = "", lineBreak] = /^[ \t]*(\r\n?|\n|$)?/.exec(text.slice(end)) ?? [];
  let lineStart = start;
  while (/[ \t]/.test(text.charAt(lineStart - 1))) lineStart--;
  const alone = lineBreak !== undefined && /^[\r\n]?$/.test(text.charAt(lineStart - 1));
  return alone
    ? { start: lineStart, end: end + after.length }
    : { start, end: end + after.length - (lineBreak?.length ?? 0) };
}
