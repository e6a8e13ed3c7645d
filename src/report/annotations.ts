import { type Found, worstFirst } from "../check/finding.js";
import type { Severity } from "../check/rule.js";
import { printable } from "../base/text/escape.js";

/** A remark on a place, as GitHub's annotations and SARIF both take it. */
export interface Annotation {
  /** The id of the rule or check. */
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  /** Relative to the repository's root, with forward slashes. */
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  readonly endLine?: number;
  readonly endColumn?: number;
  readonly fingerprint?: string;
}

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

export function withHelp({ message, help }: Pick<Found, "message" | "help">): string {
  return help ? `${message}; ${help}` : message;
}

/** Workflow commands, worst first: a step shows only ten of each level. */
export function asWorkflowCommands(annotations: readonly Annotation[]): string[] {
  const escaped = (text: string, special: RegExp) => printable(text).replace(special, encodeURIComponent);
  return worstFirst(annotations).map(
    ({ rule, severity, message, file, line, column, endLine, endColumn }) => {
      // The runner drops the columns of an annotation that spans lines.
      const columns = line === endLine ? { col: column, endColumn } : {};
      const properties = Object.entries({ file, line, endLine, ...columns, title: rule })
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => `${name}=${escaped(String(value), /[%:,]/g)}`);
      return `::${COMMANDS[severity]} ${properties.join(",")}::${escaped(message, /%/g)}`;
    },
  );
}
