// What text to delete so that a map loses one entry. Each gives nothing where it cannot be sure.
import type { MapEntry, Span } from "./node.js";

/** In JSON, JavaScript or YAML's flow style, one comma must go with the entry. */
export function removalInBraces(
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
  // A comment hides the comma. If this entry is the last, that comma may stay: only JSON minds, and has no comments.
  return /^\s*\}/.test(rest) ? withItsLine(key.start, node.span.end, text) : undefined;
}

/** The entry may be all that keeps a block scalar above from swallowing the comment or blank lines below. */
export function removalInBlock(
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

/** Takes the spaces after a stretch of text, and its whole line if it has that to itself. */
function withItsLine(start: number, end: number, text: string): Span {
  const [after = "", lineBreak] = /^[ \t]*(\r\n?|\n|$)?/.exec(text.slice(end)) ?? [];
  let lineStart = start;
  while (/[ \t]/.test(text.charAt(lineStart - 1))) lineStart--;
  const alone = lineBreak !== undefined && /^[\r\n]?$/.test(text.charAt(lineStart - 1));
  return alone
    ? { start: lineStart, end: end + after.length }
    : { start, end: end + after.length - (lineBreak?.length ?? 0) };
}
