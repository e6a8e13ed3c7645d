import { parse, TomlError } from "smol-toml";
import { isList, isMap } from "../../base/data.js";
import { MAX_DEPTH } from "../../base/source/faults.js";
import { Lines } from "../../base/source/lines.js";
import { listNode, mapNode, type Node, type Span } from "../../base/source/node.js";
import type { Parsed } from "./nodes.js";

const NOWHERE: Span = { start: 0, end: 0 };
const KEY = String.raw`["']?((?<=")[^"\n]+|(?<=')[^'\n]+|[\w-]+)`;
/** `[mcp_servers.files]`, and then `files = { … }`. */
const KEY_PLACES = [String.raw`mcp_servers["']?[ \t]*\.[ \t]*`, String.raw`^[ \t]*`].map(
  (before) => new RegExp(before + KEY, "gm"),
);

/** Reads Codex's settings. */
export function parseToml(text: string): Parsed {
  try {
    return { documents: [toNode(parse(text, { integersAsBigInt: "asNeeded" }), keysIn(text), 0)] };
  } catch (error) {
    const start = error instanceof TomlError ? new Lines(text).startOf(error.line) : 0;
    return { documents: [], mistake: { start, end: start } };
  }
}

/** The parser keeps no positions, so a key is placed where it is first written as a server's name would be. */
function keysIn(text: string): Map<string, Span> {
  const spans = new Map<string, Span>();
  for (const { 0: written, 1: key = "", index } of KEY_PLACES.flatMap((place) => [...text.matchAll(place)])) {
    const end = index + written.length;
    if (!spans.has(key)) spans.set(key, { start: end - key.length, end });
  }
  return spans;
}

function toNode(value: unknown, keys: ReadonlyMap<string, Span>, depth: number): Node {
  if (depth > MAX_DEPTH) throw new RangeError("too deep");
  const inner = (child: unknown) => toNode(child, keys, depth + 1);
  if (isList(value)) return listNode(value.map(inner), NOWHERE);
  // Settings are compared as JSON, which has neither of these.
  if (value instanceof Date) return { value: value.toISOString(), span: NOWHERE };
  if (typeof value === "bigint") return { value: String(value), span: NOWHERE };
  if (!isMap(value)) return { value, span: NOWHERE };
  const entries = Object.entries(value).map(
    ([key, child]) => [key, { key: keys.get(key) ?? NOWHERE, node: inner(child) }] as const,
  );
  return mapNode(new Map(entries), NOWHERE);
}
