import type { YAMLError } from "yaml";
import { shorten } from "../text/escape.js";
import type { Fault } from "./node.js";

export const NON_BREAKING_SPACE = {
  message: "a non-breaking space stands where YAML needs a plain one",
  help: "it often comes with text pasted from a web page; retype it",
};

/** Common mistakes that the parser's own message does not explain. Each pattern matches the start of the line. */
const CAUSES = [
  { pattern: /^[ -]*\t/, message: "a tab is used as indentation", help: "indent with spaces" },
  { pattern: /^(?:[ -]*|[^#:]*:)\u00a0/, ...NON_BREAKING_SPACE },
  {
    pattern: /^`(?=``)/,
    message: "a Markdown fence is not YAML",
    help: "remove it, and the one that closes it",
  },
];

const QUOTE_IT = 'check the indentation, and put text that holds ": " in quotes';
const HELP: Partial<Record<YAMLError["code"], string>> = {
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
  MULTILINE_IMPLICIT_KEY: QUOTE_IT,
  MISSING_CHAR: "check the indentation, and that each quote and bracket is closed",
};

/** The first mistake of a document, since the parser's later errors only follow from it. */
export function faultIn(yaml: string, errors: readonly YAMLError[]): Fault | undefined {
  const [first] = errors.toSorted((a, b) => a.pos[0] - b.pos[0]);
  if (!first) return undefined;
  const lineFrom = (offset: number) => /^[^\r\n]*/.exec(yaml.slice(offset))?.[0] ?? "";

  const suspect = errors.find(({ code }) => code === "TAB_AS_INDENT") ?? first;
  const lineStart = yaml.lastIndexOf("\n", suspect.pos[0]) + 1;
  for (const { pattern, ...cause } of CAUSES) {
    const length = pattern.exec(lineFrom(lineStart))?.[0].length;
    if (length) return { ...cause, span: { start: lineStart + length - 1, end: lineStart + length } };
  }

  // An error at the very end is shown on the last thing written, where an editor can underline it.
  const start = Math.max(0, Math.min(first.pos[0], yaml.trimEnd().length - 1));
  const end = Math.min(Math.max(first.pos[1], start + 1), start + lineFrom(start).length);
  return { message: `invalid YAML: ${shorten(first.message)}`, help: HELP[first.code], span: { start, end } };
}
