// What a replay reads, and what it finds.
import type { AuditEntry } from "./audit.js";
import type { TraceEntry } from "./trace.js";

/** An entry of a trace, or of an audit file, which also says whose call it was. */
export type LoggedEntry = TraceEntry &
  ReplaySettings &
  Pick<AuditEntry, "time" | "stateKey" | "user" | "tool" | "requestId" | "cadenceOff"> &
  Pick<AuditEntry, "server" | "observed" | "code" | "args" | "measures"> & { readonly inexact?: boolean };

/** The enforcer's options. Those given to the replay override those that an entry records. */
export type ReplaySettings = Pick<AuditEntry, "grantTtlMs" | "maxInvocations" | "windowMs">;

export interface ReplayFinding {
  readonly rule:
    | "other-contract"
    | "undeclared-action"
    | "denied-call"
    | "missing-approval"
    | "over-rate-limit"
    | "over-budget"
    | "lifecycle-downgrade";
  readonly message: string;
}
