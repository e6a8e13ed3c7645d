export type { Contract } from "./contract/model.js";
export type { Change } from "./diff/change.js";
export { diffContracts, type DiffOptions } from "./library/diff.js";
export {
  type LintFilesOptions,
  lintFiles,
  type LintResult,
  lintText,
  type LintTextOptions,
} from "./library/lint.js";
export type { Finding } from "./lint/finding.js";
export { defineRule, type Problem, type Rule, type RuleContext, type Severity } from "./lint/rule.js";
