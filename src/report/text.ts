import { eastAsianWidth } from "get-east-asian-width";
import type { Found } from "../check/finding.js";
import { printable } from "../base/text/escape.js";
import { type Paint, painter } from "./colour.js";
import { type Run, tally } from "./result.js";

const COLOURS = { error: "red", warning: "yellow", note: "cyan" } as const;

/** Reads like a compiler's output: a headline, a code frame and help for each finding, then the count. */
export function findingsAsText(run: Run, colour: boolean): string {
  const paint = painter(colour);
  return [...run.findings.map((finding) => framed(finding, paint)), paint("bold", tally(run))].join("\n\n");
}

function framed(finding: Found, paint: Paint): string {
  const { severity, rule, message, help, file, line, column, excerpt } = finding;
  const margin = " ".repeat(String(line).length);
  const gutter = (text: string) => paint("blue", text);
  const source = printable(excerpt.before + excerpt.marked + excerpt.after);
  const indent = widthOf(source.slice(0, excerpt.before.length));
  const carets = Math.max(
    1,
    widthOf(source.slice(0, excerpt.before.length + excerpt.marked.length)) - indent,
  );
  const frame = [
    gutter(`${margin} |`),
    `${gutter(`${line} |`)} ${source}`,
    `${gutter(`${margin} |`)} ${" ".repeat(indent)}${paint(COLOURS[severity], "^".repeat(carets))}`,
  ];
  return [
    paint(["bold", COLOURS[severity]], `${severity}[${printable(rule)}]`) +
      paint("bold", `: ${printable(message)}`),
    `${gutter(`${margin}-->`)} ${printable(file)}:${line}:${column}`,
    ...(source.trim() ? frame : []),
    ...(help ? [`${gutter(`${margin} =`)} help: ${printable(help)}`] : []),
  ].join("\n");
}

/** How many cells of a terminal the text fills. */
function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const spacing = Array.from(text.replace(/[\u0300-\u036f]|\u200d|\ufe0f/g, ""));
  return spacing.reduce((width, character) => width + eastAsianWidth(character.codePointAt(0) ?? 0), 0);
}
