import { type Diagnostic, worstFirst } from "../check/diagnostic.js";
import type { Finding } from "../check/finding.js";
import { printable } from "../base/text/escape.js";

/**
 * A finding as GitHub takes it, with files from the repository's root. A change or a failed check is reported
 * as one too, and has less of a place.
 */
export type Annotation = Pick<Finding, "rule" | "severity" | "message" | "file"> & Partial<Finding>;

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

export function withHelp({ message, help }: Pick<Diagnostic, "message" | "help">): string {
  return help ? `${message}; ${help}` : message;
}

/** Workflow commands, worst first: a step shows only ten of each level. */
export function asWorkflowCommands(annotations: readonly Annotation[]): string[] {
  const escaped = (text: string, special: RegExp) => printable(text).replace(special, encodeURIComponent);
  return worstFirst(annotations).map((annotation) => {
    const { rule, severity, file, line, column, endLine, endColumn } = annotation;
    // The runner drops the columns of an annotation that spans lines.
    const columns = line === endLine ? { col: column, endColumn } : {};
    const properties = Object.entries({ file, line, endLine, ...columns, title: rule })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}=${escaped(String(value), /[%:,]/g)}`);
    return `::${COMMANDS[severity]} ${properties.join(",")}::${escaped(withHelp(annotation), /%/g)}`;
  });
}
