import { createScanner, type Node as Syntax, type ParseError, parseTree } from "jsonc-parser";
import { MAX_DEPTH } from "../../base/source/faults.js";
import { listNode, type MapEntry, mapNode, type Node, type Span } from "../../base/source/node.js";
import { type Parsed, TOO_DENSE } from "./nodes.js";

/** Below what a 256 MiB heap can hold, and above what a workflow of 2 MiB has. */
const MAX_TOKENS = 500_000;

const spanOf = ({ offset, length }: Syntax): Span => ({ start: offset, end: offset + length });

/**
 * Reads JSON as editors and MCP clients do, with comments and trailing commas, and the last of two equal
 * keys. After a mistake it gives what it could read, and the place of the mistake.
 */
export function parseLooseJson(text: string): Parsed {
  if (isTooDense(text)) return TOO_DENSE;
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [error] = errors;
    return {
      documents: tree ? [toNode(tree, 0)] : [],
      mistake: error && { start: error.offset, end: error.offset },
    };
  } catch {
    // The nesting is too deep, for the parser or for whatever compares its values.
    return { documents: [], mistake: { start: 0, end: 0 } };
  }
}

function isTooDense(text: string): boolean {
  if (text.length <= MAX_TOKENS) return false;
  const scanner = createScanner(text, true);
  for (let count = 0; count < MAX_TOKENS; count++) scanner.scan();
  return scanner.getPosition() < text.length;
}

function toNode(syntax: Syntax, depth: number): Node {
  if (depth > MAX_DEPTH) throw new RangeError("too deep");
  const { type, children = [] } = syntax;
  if (type === "array")
    return listNode(
      children.map((child) => toNode(child, depth + 1)),
      spanOf(syntax),
    );
  if (type !== "object") return { value: syntax.value, span: spanOf(syntax) };
  const entries = new Map<string, MapEntry>();
  for (const { children: [key, value] = [] } of children) {
    if (key && value) entries.set(String(key.value), { key: spanOf(key), node: toNode(value, depth + 1) });
  }
  return mapNode(entries, spanOf(syntax));
}
