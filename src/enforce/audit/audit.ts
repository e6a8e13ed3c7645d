import { normalise } from "../../contract/names.js";
import { shorten } from "../../base/text/escape.js";
import type { TraceEntry } from "./trace.js";

/**
 * One decision, grant or event of an approval request.
 *
 * @example
 * const onAudit = ({ user, action, decision }: AuditEntry) => console.log(user, action, decision);
 */
export interface AuditEntry {
  /** Milliseconds, from the enforcer's clock. */
  readonly time: number;
  readonly action: string;
  /**
   * The call's type. It is `approval` for a grant, a cadence reset or an event of an approval request,
   * `invocation` for a refused `invoke`, and `tool` for a tool that is bound to no action.
   */
  readonly type: string;
  readonly decision: "ALLOWED" | "DENIED" | "PENDING";
  /** The enforcer only observed, so the call ran whatever `decision` says. */
  readonly observed?: true;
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
  /** Present when the enforcer has the option `cadence: false`, as the gateway does. */
  readonly cadenceOff?: true;
  /** The option `cadence.maxInvocations`, unless it is the default. */
  readonly maxInvocations?: number;
  /** The option `cadence.windowMs`, unless it is the default. */
  readonly windowMs?: number;
  /** The option of that name, unless it is the default. */
  readonly grantTtlMs?: number;
  /** Shared by the calls of one `invoke`. */
  readonly invocation: string | undefined;
  readonly contractHash: string;
  readonly provisional: boolean;
  /** The agent's name in the contract. */
  readonly agent?: string;
  /** Whose counts and grants the call used: the option `stateKey`, or its default. */
  readonly stateKey?: string;
  /** The MCP server behind the gateway. */
  readonly server?: string;
  /** The `user` that was passed to `callTool`. */
  readonly user?: string;
  readonly tool?: string;
  /** The approval request that the entry is about. */
  readonly requestId?: string;
  /** Who answered the request or signed the grant. */
  readonly approver?: string;
  /** The `code` of the error, unless the call was allowed. */
  readonly code?: string;
  /** Only with the option `auditArgs`. */
  readonly args?: unknown;
  /** Those that were given to `decide`, `enforce` or `gate`. Only with the option `auditArgs`. */
  readonly measures?: unknown;
}

/** How an allowed call ended. A stream that its reader leaves early is `cancelled`. */
export interface Outcome {
  readonly time: number;
  readonly status: "succeeded" | "failed" | "cancelled";
}

/** The option `onAudit`. */
export type AuditSink = (entry: AuditEntry) => unknown;

/**
 * Who waits to hear how an entry's call ends. The audit file signs up when it is handed the entry, so it hears even
 * from inside another sink, and no other sink takes an outcome for a call.
 */
export const outcomeListeners = new WeakMap<AuditEntry, readonly ((outcome: Outcome) => unknown)[]>();

/** A sink rejects with this to stop the call that it could not log. Any other failure is only a warning. */
export class RequiredAuditError extends Error {
  override readonly name = "RequiredAuditError";
}

// The trace format allows no more fields, so `aclint trace` recognises these entries by their values.
export const INVOCATION_NODE = "invocation:";
export const CADENCE_RESET = "(cadence reset)";
export const WAIVED = "declared, and the approval's condition is false";

const [LONG_LABEL_LENGTH, MAX_LABEL_LENGTH] = [100, 1000];

/** A caller's name for something, as logs and messages show it: text, of bounded size, whatever was passed. */
export function labelOf(name: unknown): string {
  if (typeof name !== "string") return `(${typeof name})`;
  if (name.length <= LONG_LABEL_LENGTH) return name;
  // Normalising removes padding, which could otherwise be all that survives the cut.
  return shortCopy(normalise(name));
}

/** Bounds the size of a caller's text in the log. */
export function clip(text: string): string {
  return text.length <= LONG_LABEL_LENGTH ? text : shortCopy(text);
}

/** It copies, because a slice would keep the whole string in memory. */
function shortCopy(text: string): string {
  return Buffer.from(shorten(text, MAX_LABEL_LENGTH)).toString();
}

const RESULTS = { ALLOWED: "allowed", PENDING: "pending_approval", DENIED: "violation" } as const;

/**
 * Converts an audit entry to the trace format.
 *
 * @example
 * const onAudit = (entry) => appendFile("run.jsonl", formatTrace([toTraceEntry(entry)]));
 */
export function toTraceEntry(entry: AuditEntry): TraceEntry {
  return {
    action_name: entry.action,
    action_type: entry.type,
    contract_field_reference: entry.field,
    declared: entry.declared,
    hash_of_contract: entry.contractHash,
    node_id: entry.invocation === undefined ? null : INVOCATION_NODE + entry.invocation,
    ...(entry.provisional && { provisional: true }),
    reason: entry.observed && entry.decision !== "ALLOWED" ? `only observed: ${entry.reason}` : entry.reason,
    result: RESULTS[entry.decision],
    timestamp: new Date(entry.time).toISOString().replace("Z", "+00:00"),
  };
}
