import { type Diagnostic, fingerprintOf, type Location } from "./diagnostic.js";
import type { Severity } from "./rule.js";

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
