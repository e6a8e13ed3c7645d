import { printable } from "../text/escape.js";

export interface Warning {
  readonly code:
    | "LIFECYCLE_DOWNGRADE_WARNING"
    | "APPROVAL_COVERS_NOTHING"
    | "APPROVER_HAS_NO_KEY"
    | "STORE_UNAVAILABLE"
    | "AUDIT_SINK_FAILED";
  readonly severity: "high" | "medium";
  readonly message: string;
}

export type Warn = (warning: Warning) => void;

// Not process.emitWarning, which NODE_NO_WARNINGS would silence.
function toStderr({ code, severity, message }: Warning): void {
  process.stderr.write(`aclint: ${code} (${severity}): ${message}\n`);
}

/** A handler that fails neither loses the warning nor changes a decision. */
export function warner(handler: (warning: Warning) => unknown = toStderr): Warn {
  return (raw) => {
    const warning = { ...raw, message: printable(raw.message) };
    new Promise((resolve) => resolve(handler(warning))).catch(() => toStderr(warning));
  };
}

/** Warns when something starts to fail, and not again until it has worked. */
export class Outage {
  #ongoing = false;

  constructor(
    private readonly code: Warning["code"],
    private readonly warn: Warn,
  ) {}

  begin(message: string): void {
    if (!this.#ongoing) this.warn({ code: this.code, severity: "high", message });
    this.#ongoing = true;
  }

  end(): void {
    this.#ongoing = false;
  }
}
