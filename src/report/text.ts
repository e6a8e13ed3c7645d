import { eastAsianWidth } from "get-east-asian-width";
import type { Diagnostic, Excerpt } from "../check/diagnostic.js";
import { printable } from "../base/text/escape.js";
import { type Paint, painter } from "./colour.js";
import { type Run, tally } from "./result.js";

const COLOURS = { error: "red", warning: "yellow", note: "cyan" } as const;

/** Reads like a compiler's output: a headline, a code frame and help for each finding, then the count. */
export function findingsAsText(run: Run, colour: boolean): string {
  const paint = painter(colour);
  return [...run.findings.map((finding) => framed(finding, paint)), paint("bold", tally(run))].join("\n\n");
}

function framed(finding: Diagnostic, paint: Paint): string {
  const { severity, rule, message, help, related } = finding;
  const margin = " ".repeat(Math.max(...[finding, ...related].map(({ line }) => String(line).length)));
  const gutter = (text: string) => paint("blue", text);

  function frame({ file, line, column, code }: Excerpt, underline: (width: number) => string): string[] {
    const source = printable(code.before + code.marked + code.after);
    const indent = widthOf(source.slice(0, code.before.length));
    const width = Math.max(1, widthOf(source.slice(0, code.before.length + code.marked.length)) - indent);
    const lines = [
      gutter(`${margin} |`),
      `${gutter(`${String(line).padStart(margin.length)} |`)} ${source}`,
      `${gutter(`${margin} |`)} ${" ".repeat(indent)}${underline(width)}`,
    ];
    return [
      `${gutter(`${margin}-->`)} ${printable(file)}:${line}:${column}`,
      ...(source.trim() ? lines : []),
    ];
  }

  return [
    paint(["bold", COLOURS[severity]], `${severity}[${printable(rule)}]`) +
      paint("bold", `: ${printable(message)}`),
    ...frame(finding, (width) => paint(COLOURS[severity], "^".repeat(width))),
    ...related.flatMap((place) =>
      frame(place, (width) => gutter(`${"-".repeat(width)} ${printable(place.label)}`)),
    ),
    ...(help ? [`${gutter(`${margin} =`)} help: ${printable(help)}`] : []),
  ].join("\n");
}

/** How many cells of a terminal the text fills. */
function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const spacing = Array.from(text.replace(/[\u0300-\u036f]|\u200d|\ufe0f/g, ""));
  return spacing.reduce((width, character) => width + eastAsianWidth(character.codePointAt(0) ?? 0), 0);
}
