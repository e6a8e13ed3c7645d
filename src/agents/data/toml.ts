import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { MAX_DEPTH } from "../../base/source/faults.js";
import { listNode, mapNode, type Node, type Span } from "../../base/source/node.js";
import { type Parsed, TOO_DENSE } from "./nodes.js";

/** The parser keeps about a kilobyte for each of these marks, so the limit is below what a 256 MiB heap holds. */
const MARK = /[\n,.=[{]/g;
const MAX_MARKS = 100_000;

/** A value that is still being read, as a later header may add to any table. A list has numbers for keys. */
interface Draft {
  /** Where its key is first written. */
  readonly span: Span;
  readonly children: Map<string | number, Draft>;
  isList?: boolean;
  scalar?: unknown;
}

const spanOf = ({ range: [start, end] }: AST.TOMLNode): Span => ({ start, end });

export function parseToml(text: string): Parsed {
  if (text.length - text.replace(MARK, "").length > MAX_MARKS) return TOO_DENSE;
  try {
    const top: Draft = { span: { start: 0, end: 0 }, children: new Map() };
    fill(top, parseTOML(text).body[0]);
    return { documents: [toNode(top, 0)] };
  } catch (error) {
    const start = error instanceof ParseError ? error.index : 0;
    return { documents: [], mistake: { start, end: start } };
  }
}

function fill(draft: Draft, syntax: AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLContentNode): void {
  if (syntax.type === "TOMLValue") draft.scalar = scalarOf(syntax);
  else if (syntax.type === "TOMLArray") {
    draft.isList = true;
    for (const [index, item] of syntax.elements.entries()) fill(draftAt(draft, [index], []), item);
  } else {
    for (const part of syntax.body) {
      const { keys } = part.key;
      const names = keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value));
      if (part.type === "TOMLTable") fill(draftAt(draft, part.resolvedKey, keys), part);
      else fill(draftAt(draft, names, keys), part.value);
    }
  }
}

/** Makes what the path lacks. `keys` has the syntax of each step that is no index. */
function draftAt(top: Draft, path: readonly (string | number)[], keys: readonly AST.TOMLNode[]): Draft {
  const written = keys.values();
  return path.reduce((parent, step) => {
    parent.isList = typeof step === "number";
    const key = parent.isList ? undefined : written.next().value;
    const child = parent.children.get(step) ?? { span: key ? spanOf(key) : parent.span, children: new Map() };
    parent.children.set(step, child);
    return child;
  }, top);
}

/** Settings are compared as JSON, which has no dates and no long integers. */
function scalarOf(syntax: AST.TOMLValue): unknown {
  if ("datetime" in syntax) return syntax.datetime;
  return syntax.kind === "integer" && !Number.isSafeInteger(syntax.value)
    ? String(syntax.bigint)
    : syntax.value;
}

function toNode({ span, children, isList, scalar }: Draft, depth: number): Node {
  if (depth > MAX_DEPTH) throw new RangeError("too deep");
  if (scalar !== undefined) return { value: scalar, span };
  const entries = Array.from(
    children,
    ([name, child]) => [String(name), { key: child.span, node: toNode(child, depth + 1) }] as const,
  );
  return isList
    ? listNode(
        entries.map(([, { node }]) => node),
        span,
      )
    : mapNode(new Map(entries), span);
}
