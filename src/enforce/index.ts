export type { ActionType } from "../contract/policy.js";
export * from "../store/index.js";
export { type AuditEntry, toTraceEntry } from "./audit/audit.js";
export { type AuditFileOptions, openAuditFile } from "./audit/audit-file.js";
export { type AgentContract, contract, defineContract } from "./loading/define.js";
export { type CallDetails, ContractEnforcer } from "./enforcer.js";
export {
  ApprovalPendingError,
  ContractValidationError,
  ContractViolationError,
  GuardrailViolationError,
  ProvisionalContractError,
  TraceError,
} from "./errors.js";
export type { EnforcerOptions } from "./options.js";
export type { Decision } from "./calls/decisions.js";
export { formatTrace, parseTrace, type TraceEntry } from "./audit/trace.js";
export type { ApprovalRequest } from "./requests/approval-request.js";
export type { ToolCallOptions } from "./tool-calls/tool-calls.js";
export type { Warning } from "./warnings.js";
