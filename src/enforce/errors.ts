import type { ActionType } from "../contract/policy.js";

/** The contract cannot be read, is invalid, or cannot be enforced. */
export class ContractValidationError extends Error {
  override readonly name = "ContractValidationError";
}

/** A draft contract was loaded in full mode. */
export class ProvisionalContractError extends Error {
  override readonly name = "ProvisionalContractError";
}

/** An undeclared action, a broken constraint, a changed contract file, or an approval that is refused. */
export class ContractViolationError extends Error {
  override readonly name = "ContractViolationError";
}

/** Over a rate limit, a budget or a binding cadence, or the store that counts them has failed. */
export class GuardrailViolationError extends Error {
  override readonly name = "GuardrailViolationError";
}

/** Text that is not in the trace format. */
export class TraceError extends Error {
  override readonly name = "TraceError";
}

/** What a person needs in order to approve a call. */
export interface HeldCall {
  /** What to pass to `approve`, with `args`. */
  readonly action: string;
  readonly type: ActionType;
  readonly args: unknown;
  /** The contract's approvals that hold the call; none when only draft mode does. */
  readonly approvals: readonly { action: string; approver?: string; condition?: string }[];
  readonly contractHash: string;
}

export class ApprovalPendingError extends Error implements HeldCall {
  override readonly name = "ApprovalPendingError";
  readonly action: string;
  readonly type: ActionType;
  readonly args: unknown;
  readonly approvals: HeldCall["approvals"];
  readonly contractHash: string;

  constructor(message: string, call: HeldCall) {
    super(message);
    this.action = call.action;
    this.type = call.type;
    this.args = call.args;
    this.approvals = call.approvals;
    this.contractHash = call.contractHash;
  }
}
