import { normalise } from "../../contract/names.js";
import type { Outage } from "../../base/options/handlers.js";
import { shorten } from "../../base/text/escape.js";
import type { TraceEntry } from "./trace.js";
import { outageWarner, type Warn } from "../warnings.js";

export interface AuditEntry {
  /** Milliseconds, from the enforcer's clock. */
  readonly time: number;
  readonly action: string;
  /** The request's type; `approval` for a grant or a cadence reset; `invocation` for a refused `invoke`. */
  readonly type: string;
  readonly decision: "ALLOWED" | "DENIED" | "PENDING";
  readonly reason: string;
  /** The part of the contract that decided. */
  readonly field:
    | "permissions"
    | "side_effects"
    | "constraints"
    | "approval_points / approvals"
    | "integrity_hash"
    | "guardrails.rate_limit"
    | "guardrails.budgets"
    | "guardrails.fail_closed";
  readonly declared: boolean;
  readonly withinCadence: boolean;
  /** Shared by the calls of one `invoke`. */
  readonly invocation: string | undefined;
  readonly contractHash: string;
  readonly provisional: boolean;
  /** Only with the option `auditArgs`. */
  readonly args?: unknown;
}

// The trace format has no room for more fields, so `aclint trace` knows these by their values.
export const INVOCATION_NODE = "invocation:";
export const CADENCE_RESET = "(cadence reset)";
export const WAIVED = "declared, and the approval's condition is false";

const [LONG_LABEL_LENGTH, MAX_LABEL_LENGTH] = [100, 1000];

/** A caller's name for something, as logs and messages show it: text, of bounded size, whatever was passed. */
export function labelOf(name: unknown): string {
  if (typeof name !== "string") return `(${typeof name})`;
  if (name.length <= LONG_LABEL_LENGTH) return name;
  // Normalised, or padding would be all that survives the cut. Copied, as a slice keeps the whole alive.
  return Buffer.from(shorten(normalise(name), MAX_LABEL_LENGTH)).toString();
}

const RESULTS = { ALLOWED: "allowed", PENDING: "pending_approval", DENIED: "violation" } as const;

export function toTraceEntry(entry: AuditEntry): TraceEntry {
  return {
    action_name: entry.action,
    action_type: entry.type,
    contract_field_reference: entry.field,
    declared: entry.declared,
    hash_of_contract: entry.contractHash,
    node_id: entry.invocation === undefined ? null : INVOCATION_NODE + entry.invocation,
    ...(entry.provisional && { provisional: true }),
    reason: entry.reason,
    result: RESULTS[entry.decision],
    timestamp: new Date(entry.time).toISOString().replace("Z", "+00:00"),
  };
}

/** The latest entries, in a ring. Readers and the sink get copies. */
export class AuditLog {
  readonly #ring: AuditEntry[] = [];
  readonly #outage: Outage;
  #oldest = 0;

  constructor(
    private readonly capacity: number,
    private readonly sink: ((entry: AuditEntry) => unknown) | undefined,
    warn: Warn,
  ) {
    this.#outage = outageWarner("AUDIT_SINK_FAILED", "onAudit failed, and is missing entries", warn);
  }

  /** Waits for the sink, so that a record precedes its action and a slow sink builds up no queue. */
  async record(entry: AuditEntry): Promise<void> {
    if (this.#ring.length < this.capacity) this.#ring.push(entry);
    else {
      this.#ring[this.#oldest] = entry;
      this.#oldest = (this.#oldest + 1) % this.capacity;
    }
    if (!this.sink) return;
    try {
      await this.sink.call(undefined, copyOf(entry));
      this.#outage.end();
    } catch (error) {
      this.#outage.begin(error);
    }
  }

  entries(): AuditEntry[] {
    return [...this.#ring.slice(this.#oldest), ...this.#ring.slice(0, this.#oldest)].map(copyOf);
  }
}

function copyOf(entry: AuditEntry): AuditEntry {
  return "args" in entry ? structuredClone(entry) : { ...entry };
}
