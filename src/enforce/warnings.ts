import { Outage, withFallback } from "../base/options/handlers.js";
import { printable } from "../base/text/escape.js";
import { reasonOf } from "../base/text/phrases.js";

/**
 * Something that the enforcer's operator should know. A warning never changes a decision.
 *
 * @example
 * const onWarning = ({ code, message }: Warning) => logger.warn(code, message);
 */
export interface Warning {
  readonly code:
    | "OBSERVING"
    | "FAILING_TEST"
    | "LIFECYCLE_DOWNGRADE_WARNING"
    | "APPROVAL_COVERS_NOTHING"
    | "APPROVER_HAS_NO_KEY"
    | "APPROVERS_WITH_MEMORY_STORE"
    | "MISSPELLED_KEY"
    | "MEASURE_HAS_NO_CONSTRAINT"
    | "STORE_UNAVAILABLE"
    | "AUDIT_SINK_FAILED"
    | "ON_PENDING_FAILED";
  readonly severity: "high" | "medium";
  readonly message: string;
}

export type Warn = (warning: Warning) => void;

// Not process.emitWarning, which NODE_NO_WARNINGS would silence.
function toStderr({ code, severity, message }: Warning): void {
  process.stderr.write(`aclint: ${code} (${severity}): ${message}\n`);
}

export function warner(handler: ((warning: Warning) => unknown) | undefined): Warn {
  const tell = withFallback(handler, toStderr);
  return (warning) => tell({ ...warning, message: printable(warning.message) });
}

/** Warns once for each outage. The message gives its effect and then its cause. */
export function outageWarner(code: Warning["code"], effect: string, warn: Warn): Outage {
  return new Outage((error) => warn({ code, severity: "high", message: `${effect}: ${reasonOf(error)}` }));
}

export const OBSERVING: Warning = {
  code: "OBSERVING",
  severity: "high",
  message:
    "this enforcer stops nothing: every call runs, and the audit log says what would have been decided",
};
