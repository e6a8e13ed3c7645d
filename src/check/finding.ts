import type { Lines } from "../base/source/lines.js";
import { pointer } from "../base/data.js";
import { shorten } from "../base/text/escape.js";
import type { Report } from "./engine.js";
import { SEVERITIES, type Severity } from "./rule.js";

/** Lines and columns count from 1, columns in UTF-16 units, and the end is exclusive. */
export interface Finding {
  readonly file: string;
  /** The rule's id. */
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly help?: string;
  /** A JSON Pointer into the contract. */
  readonly path: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
  /** Stays the same when the finding moves within its file. */
  readonly fingerprint: string;
}

/** A finding as the hosts hold it, with what reports and baselines need after its file is forgotten. */
export interface Found extends Omit<Finding, "fingerprint"> {
  readonly item: string;
  readonly fixable: boolean;
  /** Its first line, cut to fit a terminal. */
  readonly excerpt: { readonly before: string; readonly marked: string; readonly after: string };
}

const CONTEXT = 80;
const MAX_ITEM_LENGTH = 160;

export function toFound(file: string, report: Report, text: string, lines: Lines): Found {
  const { rule, severity, message, help, span } = report;
  const { line, column } = lines.positionAt(span.start);
  const end = lines.positionAt(span.end);
  const [lineStart, lineEnd] = [lines.startOf(line), lines.endOf(line)];
  const markedEnd = Math.max(span.start, Math.min(span.end, lineEnd));
  const clipped = span.start - lineStart > CONTEXT;
  const before = text.slice(clipped ? span.start - CONTEXT : lineStart, span.start);
  return {
    file,
    rule: rule.id,
    severity,
    message,
    help,
    path: pointer(report.path),
    line,
    column,
    endLine: end.line,
    endColumn: end.column,
    item:
      report.item.length > MAX_ITEM_LENGTH ? `${shorten(report.item)} ${digest(report.item)}` : report.item,
    fixable: report.fix !== undefined,
    excerpt: {
      before: clipped ? `…${before.replace(/^[\udc00-\udfff]/, "")}` : before,
      marked: shorten(text.slice(span.start, markedEnd), CONTEXT),
      after: markedEnd - span.start > CONTEXT ? "" : shorten(text.slice(markedEnd, lineEnd), CONTEXT),
    },
  };
}

export function toFinding(found: Found): Finding {
  const { file, rule, severity, message, help, path, line, column, endLine, endColumn, item } = found;
  const fingerprint = digest(JSON.stringify([file, rule, item]));
  return {
    file,
    rule,
    severity,
    message,
    ...(help && { help }),
    path,
    line,
    column,
    endLine,
    endColumn,
    fingerprint,
  };
}

export type Threshold = Severity | "never";

export function reaches(threshold: Threshold, { severity }: Pick<Found, "severity">): boolean {
  return threshold !== "never" && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

export function worstFirst<Item extends { readonly severity: Severity }>(items: readonly Item[]): Item[] {
  return SEVERITIES.flatMap((severity) => items.filter((item) => item.severity === severity));
}

function digest(text: string): string {
  // Not imported: loading it takes a tenth of a one-file run, and text output needs no digest.
  return process.getBuiltinModule("node:crypto").hash("sha256", text).slice(0, 20);
}
