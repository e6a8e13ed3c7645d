export type { ActionType } from "../contract/decide.js";
export * from "../store/index.js";
export { type AuditEntry, toTraceEntry } from "./audit.js";
export { type AgentContract, contract, defineContract } from "./define.js";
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
export type { Decision } from "./rulings.js";
export { formatTrace, parseTrace, type TraceEntry } from "./trace.js";
export type { Warning } from "./warnings.js";
