// Each answer that the enforcer gives, with the words for its audit entry and its error.
import type { Approval } from "../../contract/model.js";
import { printable, quote } from "../../base/text/escape.js";
import { listed, reasonOf } from "../../base/text/phrases.js";
import { type AuditEntry, labelOf, WAIVED } from "../audit/audit.js";
import {
  ApprovalPendingError,
  ContractViolationError,
  GuardrailViolationError,
  type HeldCall,
} from "../errors.js";

export type Decision =
  | { readonly decision: "ALLOWED"; readonly error?: undefined }
  | { readonly decision: "PENDING"; readonly error: ApprovalPendingError }
  | { readonly decision: "DENIED"; readonly error: ContractViolationError | GuardrailViolationError };

export type AuditedDecision = Decision & Pick<AuditEntry, "reason" | "field">;

const APPROVALS = "approval_points / approvals";

/** A caller's word as every message shows it. */
export const named = (action: unknown) => quote(labelOf(action));

const sectionOf = (type: string) => (type === "side_effect" ? "side_effects" : "permissions");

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

export function allowed(type: string, how: "declared" | "waived" | "approved"): AuditedDecision {
  return how === "declared"
    ? { decision: "ALLOWED", field: sectionOf(type), reason: "declared" }
    : { decision: "ALLOWED", field: APPROVALS, reason: how === "waived" ? WAIVED : "declared, and approved" };
}

export function granted(reason: string): AuditedDecision {
  return { decision: "ALLOWED", field: APPROVALS, reason };
}

export function refused(why: string): AuditedDecision {
  return violation(APPROVALS, `the approval is refused: ${why}`);
}

export function violation(
  field: AuditEntry["field"],
  message: string,
  options?: ErrorOptions,
): AuditedDecision {
  const reason = printable(message);
  return {
    decision: "DENIED",
    field,
    reason,
    error: stackless(() => new ContractViolationError(reason, options)),
  };
}

export function undeclaredMessage(action: string, type: string): string {
  return ["permission", "read", "side_effect"].includes(type)
    ? `${named(action)} is not declared in the contract's ${sectionOf(type)}`
    : `${named(action)} is not declared: its type must be permission, read or side_effect, not ${named(type)}`;
}

export function undeclared(action: string, type: string): AuditedDecision {
  return violation(sectionOf(type), undeclaredMessage(action, type));
}

export function unmeasurable(action: string, why: string, options?: ErrorOptions): AuditedDecision {
  return violation("constraints", `${named(action)} cannot be measured: ${why}`, options);
}

export function tampered(change: string): AuditedDecision {
  return violation("integrity_hash", `the contract file may have been tampered with: ${change}`);
}

export function overGuardrail(
  guardrail: "rate_limit" | "budgets" | "fail_closed" | "cadence",
  action: string,
  why: string,
  options?: ErrorOptions,
): AuditedDecision {
  const reason = printable(`Guardrail '${guardrail}' denied action ${named(action)}: ${why}`);
  // The trace format has no field for the lifecycle, and a cadence is a kind of rate.
  const field = `guardrails.${guardrail === "cadence" ? "rate_limit" : guardrail}` as const;
  return {
    decision: "DENIED",
    field,
    reason,
    error: stackless(() => new GuardrailViolationError(reason, options)),
  };
}

export function storeFailed(action: string, cause: unknown): AuditedDecision {
  return overGuardrail("fail_closed", action, `the store failed: ${reasonOf(cause)}`, { cause });
}

/** `flaw` is what kept the arguments from being copied. */
export function pending(
  { action, type, args, contractHash }: Omit<HeldCall, "approvals">,
  holding: readonly Approval[],
  flaw?: string,
): AuditedDecision {
  const approvals = holding.map(({ action, approver, condition }) => ({ action, approver, condition }));
  const approvers = new Set<string>();
  for (const { approver } of approvals) if (approver) approvers.add(quote(approver));
  const reason = printable(
    `${named(action)} requires human approval` +
      (approvers.size > 0 ? ` from ${listed([...approvers], "and")}` : "") +
      (approvals.length === 0 ? ", as an irreversible action under a draft contract" : "") +
      (flaw ? `; its args hold ${flaw}, so no condition waives it and no grant binds to them` : ""),
  );
  const error = stackless(
    () => new ApprovalPendingError(reason, { action, type, args, approvals, contractHash }),
  );
  return { decision: "PENDING", field: APPROVALS, reason, error };
}
