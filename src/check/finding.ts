import { type Diagnostic, fingerprintOf } from "./diagnostic.js";
import type { Severity } from "./rule.js";

/** Lines and columns count from 1, columns in UTF-16 units, and the end is exclusive. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** A mistake, as the library and `--format json` give it. */
export interface Finding extends Location {
  /** The rule's id. */
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly help?: string;
  /** A JSON Pointer into the contract. */
  readonly path: string;
  /** Stays the same when the finding moves within its file. */
  readonly fingerprint: string;
  /** Other places that explain it, if there are any. */
  readonly related?: readonly (Location & { readonly label: string })[];
}

export function toFinding(diagnostic: Diagnostic): Finding {
  const { file, rule, severity, message, help, path } = diagnostic;
  const range = ({ line, column, endLine, endColumn }: Location) => ({ line, column, endLine, endColumn });
  const related = diagnostic.related.map((place) => ({
    file: place.file,
    label: place.label,
    ...range(place),
  }));
  return {
    file,
    rule,
    severity,
    message,
    ...(help && { help }),
    path,
    ...range(diagnostic),
    fingerprint: fingerprintOf(diagnostic),
    ...(related.length > 0 && { related }),
  };
}
