/** Respells valid Python that the grammar refuses. The text keeps its length, so every position holds. */
import type { Span } from "../../../base/source/node.js";

const TOKEN = new RegExp(
  [
    /"{3}(?:[^\\]|\\[^])*?(?:"{3}|$)|'{3}(?:[^\\]|\\[^])*?(?:'{3}|$)/,
    /"(?:[^"\\\n]|\\\r?[^])*"?|'(?:[^'\\\n]|\\\r?[^])*'?|\\\r?\n/,
    // The end of a line, with its comment and the next line's indentation.
    /(?:#[^\n]*)?\n(?<indent>[ \t]*)|#[^\n]*/,
    /(?<generic>\b(?:class|def|type)[ \t]+\w+[ \t]*\[)|(?<opens>[([{])|(?<closes>[)\]}])/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** The comments between a decorator and what it decorates. The grammar ends a block at one that is indented less. */
const STRAY_COMMENTS = /(?<=\n)([ \t]+)@.*\r?\n((?:[ \t]*(?:#.*)?\r?\n)+)(?=\1(?:@|def|async|class))/g;

/** Where spaces would mean the same to the finder. */
function* spansToBlank(text: string): Generator<Span> {
  let [depth, indentation] = [0, 0];
  let typeParameters: number | undefined;
  for (const { 0: token, index: start, groups: { indent, generic, opens, closes } = {} } of text.matchAll(
    TOKEN,
  )) {
    const end = start + token.length;
    if (generic && depth === 0) typeParameters = end - 1;
    if (generic ?? opens) depth++;
    if (closes && --depth === 0 && typeParameters !== undefined) {
      // The grammar knows no defaults, as in `class Page[T = str]`.
      yield { start: typeParameters, end };
      typeParameters = undefined;
    }
    if (indent === undefined) continue;
    if (depth === 0) indentation = indent.length;
    // The grammar ends a block at a line that is indented less, even within brackets.
    else if (indent.length < indentation && typeParameters === undefined) yield { start, end };
  }
}

const spaces = (length: number) => " ".repeat(length);

export function respell(written: string): string {
  const text = written
    .replace(/\r(?!\n)/g, "\n")
    .replace(/^([ \t]*)lazy( +)(import|from)\b/gm, "$1$3$2    ")
    .replace(STRAY_COMMENTS, (all, _, comments: string) =>
      all.slice(0, -comments.length).concat(spaces(comments.length - 1), "\n"),
    );
  let respelt = "";
  for (const { start, end } of spansToBlank(text))
    respelt += text.slice(respelt.length, start) + spaces(end - start);
  return respelt + text.slice(respelt.length);
}
