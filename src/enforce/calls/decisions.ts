// Each decision that the enforcer gives, with the words for its audit entry and its error.
import { printable, quote } from "../../base/text/escape.js";
import { listed, reasonOf } from "../../base/text/phrases.js";
import type { Approval } from "../../contract/model.js";
import { type AuditEntry, labelOf, WAIVED } from "../audit/audit.js";
import {
  ApprovalPendingError,
  ContractViolationError,
  type GuardrailCode,
  type GuardrailErrorOptions,
  GuardrailViolationError,
  type HeldCall,
  type ViolationCode,
} from "../errors.js";

/**
 * What happened to a call. Unless it was allowed, `error` says why.
 *
 * @example
 * const { decision, error }: Decision = await enforcer.decide("invoices:read", "permission");
 */
export type Decision =
  | { readonly decision: "ALLOWED"; readonly error?: undefined }
  | { readonly decision: "PENDING"; readonly error: ApprovalPendingError }
  | { readonly decision: "DENIED"; readonly error: ContractViolationError | GuardrailViolationError };

/** A decision, with what the audit log says about it. */
export type AuditedDecision = Decision & Pick<AuditEntry, "reason" | "field" | "requestId" | "approver">;

export const APPROVALS = "approval_points / approvals";

/** A caller's name for something, as every message shows it. */
export const named = (action: unknown) => quote(labelOf(action));

export const sectionOf = (type: string) => (type === "side_effect" ? "side_effects" : "permissions");

/** A stack costs more than the rest of a decision, so an error gets one only when it is thrown. */
function stackless<Made extends Error>(make: () => Made): Made {
  const limit = Error.stackTraceLimit;
  // An assignment would throw under --frozen-intrinsics.
  Reflect.set(Error, "stackTraceLimit", 0);
  const error = make();
  Reflect.set(Error, "stackTraceLimit", limit);
  return error;
}

export function throwUnlessAllowed({ error }: Decision): void {
  if (!error) return;
  Error.captureStackTrace(error, throwUnlessAllowed);
  throw error;
}

/** Leaves out what only the audit log needs. */
export function publicDecision({ decision, error }: Decision): Decision {
  return (error ? { decision, error } : { decision }) as Decision;
}

export function allowed(type: string, how: "declared" | "waived" | "approved"): AuditedDecision {
  return how === "declared"
    ? { decision: "ALLOWED", field: sectionOf(type), reason: "declared" }
    : { decision: "ALLOWED", field: APPROVALS, reason: how === "waived" ? WAIVED : "declared, and approved" };
}

/** What the caller of an enforcer that only observes is told, whatever the log says. */
export const OBSERVED: AuditedDecision = { decision: "ALLOWED", field: "permissions", reason: "observed" };

export function granted(reason: string): AuditedDecision {
  return { decision: "ALLOWED", field: APPROVALS, reason };
}

export function refused(why: string): AuditedDecision {
  return violation("APPROVAL_REFUSED", APPROVALS, `the approval is refused: ${why}`);
}

export function violation(
  code: ViolationCode,
  field: AuditEntry["field"],
  message: string,
  options?: ErrorOptions,
): AuditedDecision {
  const reason = printable(message);
  const error = stackless(() => new ContractViolationError(reason, { ...options, code }));
  return { decision: "DENIED", field, reason, error };
}

export function undeclaredMessage(action: string, type: string): string {
  return ["permission", "read", "side_effect"].includes(type)
    ? `${named(action)} is not declared in the contract's ${sectionOf(type)}`
    : `${named(action)} is not declared: its type must be permission, read or side_effect, not ${named(type)}`;
}

export function undeclared(action: string, type: string): AuditedDecision {
  return violation("UNDECLARED_ACTION", sectionOf(type), undeclaredMessage(action, type));
}

/** A host's own denial. */
export function refusedTool(tool: string, type: string, why: string): AuditedDecision {
  return violation("REFUSED_TOOL", sectionOf(type), `the tool ${named(tool)} ${why}`);
}

export function unmeasurable(action: string, why: string, options?: ErrorOptions): AuditedDecision {
  return violation("UNMEASURABLE", "constraints", `${named(action)} cannot be measured: ${why}`, options);
}

export function tampered(change: string): AuditedDecision {
  const message = `the contract file may have been tampered with: ${change}`;
  return violation("CONTRACT_CHANGED", "integrity_hash", message);
}

/** Each guardrail's name in messages, and the nearest field that the trace format has for it. */
const GUARDRAILS = {
  OVER_RATE_LIMIT: ["rate_limit", "guardrails.rate_limit"],
  OVER_CADENCE: ["cadence", "guardrails.rate_limit"],
  OVER_BUDGET: ["budgets", "guardrails.budgets"],
  STORE_UNAVAILABLE: ["fail_closed", "guardrails.fail_closed"],
  AUDIT_FAILED: ["audit", "guardrails.fail_closed"],
  TOO_MANY_REQUESTS: ["maxRequests", APPROVALS],
} as const satisfies Partial<Record<GuardrailCode, readonly [string, AuditEntry["field"]]>>;

export function overGuardrail(
  code: keyof typeof GUARDRAILS,
  action: string,
  why: string,
  options?: GuardrailErrorOptions,
): AuditedDecision {
  const [guardrail, field] = GUARDRAILS[code];
  const reason = printable(`Guardrail '${guardrail}' denied action ${named(action)}: ${why}`);
  const error = stackless(() => new GuardrailViolationError(reason, { ...options, code }));
  return { decision: "DENIED", field, reason, error };
}

export function storeFailed(action: string, cause: unknown): AuditedDecision {
  return overGuardrail("STORE_UNAVAILABLE", action, `the store failed: ${reasonOf(cause)}`, { cause });
}

/** The approvers that these approvals name, as they are written. */
export function approverNames(approvals: readonly Approval[]): string[] {
  const names: string[] = [];
  for (const { approver } of approvals) if (approver && !names.includes(approver)) names.push(approver);
  return names;
}

/** Why a call is held. */
export function pendingReason(action: string, approvals: readonly Approval[]): string {
  const approvers = approverNames(approvals).map(quote);
  return printable(
    `${named(action)} requires human approval` +
      (approvers.length > 0 ? ` from ${listed(approvers, "and")}` : "") +
      (approvals.length === 0 ? ", as an irreversible action under a draft contract" : ""),
  );
}

export function pending(reason: string, call: HeldCall): AuditedDecision {
  const error = stackless(() => new ApprovalPendingError(reason, call));
  return { decision: "PENDING", field: APPROVALS, reason, error, requestId: call.requestId };
}
