import { printable } from "../base/text/escape.js";
import { count } from "../base/text/phrases.js";

/** Enough to read, and few enough that a job summary stays under the 1 MiB above which it is dropped. */
const MAX_ROWS = 200;
const MAX_TABLE_BYTES = 250_000;

/** Whatever could start markup, a link or an emoji. An underscore inside a word starts nothing. */
const MARKUP = /[\\`*[\]<>|~&$!#]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/|[\w+-]+:)|(?<=www)\./gi;

/** Users' text as Markdown that shows just that text. */
export function markdownText(text: string): string {
  // An address is linked even when its `@` is escaped, but not across a comment.
  return printable(text).replace(MARKUP, "\\$&").replaceAll("@", "<!---->@");
}

/** The cells are Markdown already. Rows past the limits are counted, so put the worst first. */
export function markdownTable<Row>(
  headings: readonly string[],
  rows: readonly Row[],
  cellsOf: (row: Row) => readonly string[],
): string {
  const line = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  let bytes = 0;
  const shown = rows
    .slice(0, MAX_ROWS)
    .map((row) => line(cellsOf(row)))
    .filter((text) => (bytes += Buffer.byteLength(text)) <= MAX_TABLE_BYTES);
  const rest =
    rows.length > shown.length ? ["", `And ${count(rows.length - shown.length, "more row")}.`] : [];
  return [line(headings), line(headings.map(() => "---")), ...shown, ...rest].join("\n");
}
