import type { Lines } from "../base/source/lines.js";
import type { Span } from "../base/source/node.js";
import type { Edit, Patch } from "../base/source/patch.js";
import { shorten } from "../base/text/escape.js";
import { SEVERITIES, type Severity } from "./rule.js";

/** Lines and columns count from 1, columns in UTF-16 units, and the end is exclusive. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** A location, with what is needed to show it after its file is forgotten. */
export interface Excerpt extends Location {
  readonly span: Span;
  /** Its first line, cut to fit a terminal. */
  readonly code: { readonly before: string; readonly marked: string; readonly after: string };
}

/** A finding as aclint holds it, from the engine to the reports. Plain data, so that threads can pass it. */
export interface Diagnostic extends Excerpt {
  /** The rule's id. */
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly help?: string;
  /** A JSON Pointer into the contract. */
  readonly path: string;
  readonly related: readonly (Excerpt & { readonly label: string })[];
  /** The lines that a suppression comment may stand above. */
  readonly anchorLines: readonly number[];
  /** What a baseline knows it by, within its contract. */
  readonly item: string;
  /** Another item under which a stored baseline may hold it. */
  readonly otherItem?: string;
  /** Which of the checked file's contracts it is about. A finding about the text or the code has none. */
  readonly contract?: { readonly index: number; readonly name: string; readonly isAlone: boolean };
  /** It is about a part that breaks the schema, so it waits while the schema error is shown. */
  readonly isHeldBack?: boolean;
  /** Its rule is locked, so no baseline hides it. */
  readonly isLocked?: boolean;
  /** Keeps the meaning. */
  readonly fix?: Edit;
  readonly suggestion?: { readonly patch: Patch; readonly edit: Edit };
}

const CONTEXT = 80;
const MAX_ITEM_LENGTH = 160;

export function excerptOf(file: string, text: string, lines: Lines, span: Span): Excerpt {
  const { line, column } = lines.positionAt(span.start);
  const end = lines.positionAt(span.end);
  const [lineStart, lineEnd] = [lines.startOf(line), lines.endOf(line)];
  const markedEnd = Math.max(span.start, Math.min(span.end, lineEnd));
  const clipped = span.start - lineStart > CONTEXT;
  const before = text.slice(clipped ? span.start - CONTEXT : lineStart, span.start);
  const code = {
    before: clipped ? `…${before.replace(/^[\udc00-\udfff]/, "")}` : before,
    marked: shorten(text.slice(span.start, markedEnd), CONTEXT),
    after: markedEnd - span.start > CONTEXT ? "" : shorten(text.slice(markedEnd, lineEnd).trimEnd(), CONTEXT),
  };
  return { file, line, column, endLine: end.line, endColumn: end.column, span, code };
}

/** The item as it is stored. In a file of several contracts it begins with its contract's name. */
export function storedItem({ item, contract }: Diagnostic, isNamed = contract?.isAlone === false): string {
  const whole = isNamed ? `${contract?.name ?? ""}: ${item}` : item;
  return whole.length > MAX_ITEM_LENGTH ? `${shorten(whole)} ${digest(whole)}` : whole;
}

export function fingerprintOf(diagnostic: Diagnostic): string {
  return digest(JSON.stringify([diagnostic.file, diagnostic.rule, storedItem(diagnostic)]));
}

export type Threshold = Severity | "never";

export function reaches(threshold: Threshold, { severity }: Pick<Diagnostic, "severity">): boolean {
  return threshold !== "never" && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

export function worstFirst<Item extends { readonly severity: Severity }>(items: readonly Item[]): Item[] {
  return SEVERITIES.flatMap((severity) => items.filter((item) => item.severity === severity));
}

function digest(text: string): string {
  // Not imported: loading it takes a tenth of a one-file run, and text output needs no digest.
  return process.getBuiltinModule("node:crypto").hash("sha256", text).slice(0, 20);
}
