import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { quote, shorten } from "../text/escape.js";
import { Faults, MAX_DEPTH } from "./faults.js";
import { type MapEntry, listNode, mapNode, type Node, type Source, type Span, unreadable } from "./node.js";

/** A list or a map whose end has not been reached. */
interface Open {
  readonly start: number;
  readonly items: Node[];
  readonly entries: Map<string, MapEntry>;
  pending?: { readonly name: string; readonly key: Span };
}

const spanOf = (start: number, length: number): Span => ({ start, end: start + length });

/** Parses strict JSON: no comments, no trailing commas. */
export function parseJson(text: string): Source {
  const faults = new Faults(text);
  const top: Open = { start: 0, items: [], entries: new Map() };
  const open: Open[] = [];
  let lastComma = -1;

  function add(node: Node): void {
    const { pending, items, entries } = open.at(-1) ?? top;
    const first = pending && entries.get(pending.name);
    if (first) faults.duplicateKey(pending.name, first.key, pending.key);
    else if (pending) entries.set(pending.name, { key: pending.key, node });
    else items.push(node);
  }
  function begin(start: number): void {
    if (open.push({ start, items: [], entries: new Map() }) > MAX_DEPTH) faults.tooDeep(spanOf(start, 1));
  }
  const end = (build: (closed: Open, span: Span) => Node) => (offset: number) => {
    const closed = open.pop() ?? top;
    add(build(closed, { start: closed.start, end: offset + 1 }));
  };
  function refuse(code: ParseErrorCode, offset: number, length: number): never {
    if (lastComma >= 0 && /^,\s*[\]}]$/.test(text.slice(lastComma, offset + length))) {
      faults.stop("invalid JSON: trailing comma", spanOf(lastComma, 1), "remove the comma");
    }
    const start = Math.max(0, Math.min(offset, text.trimEnd().length - 1));
    const cause = printParseErrorCode(code)
      .replace("InvalidCommentToken", "CommentsAreNotAllowed")
      .replace(/\B[A-Z]/g, " $&");
    const symbol =
      cause === "Invalid Symbol"
        ? ` ${quote(shorten(text.slice(offset, offset + length), 12)).replaceAll("\u00a0", "\\u00a0")}`
        : "";
    return faults.stop(`invalid JSON: ${cause.toLowerCase()}${symbol}`, spanOf(start, Math.max(length, 1)));
  }

  faults.collect(() => {
    visit(
      text,
      {
        onObjectBegin: begin,
        onArrayBegin: begin,
        onObjectEnd: end(({ entries }, span) => mapNode(entries, span)),
        // An array that grew by `push` has room to spare, which a million small lists cannot afford.
        onArrayEnd: end(({ items }, span) => listNode(items.slice(), span)),
        onObjectProperty: (name, offset, length) => {
          (open.at(-1) ?? top).pending = { name, key: spanOf(offset, length) };
        },
        onLiteralValue: (value: unknown, at, length) =>
          add({ value, span: spanOf(at, length), syntax: "json" }),
        onSeparator: (character, offset) => (lastComma = character === "," ? offset : -1),
        onError: refuse,
      },
      { disallowComments: true, allowEmptyContent: true },
    );
  });
  if (faults.found.length > 0) return unreadable(text, faults.found);
  return { text, documents: [top.items[0] ?? { value: null, span: spanOf(0, 0) }], comments: [], faults: [] };
}
