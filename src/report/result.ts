import type { Diagnostic } from "../check/diagnostic.js";
import { SEVERITIES, type Severity } from "../check/rule.js";
import { count } from "../base/text/phrases.js";

/** What a run of the linter came to. */
export interface Run {
  /** How many files were checked. */
  readonly files: number;
  readonly findings: readonly Diagnostic[];
  /** Why each thing that was asked for could not be checked. */
  readonly failures: readonly string[];
  /** How many files have a contract's name, and are in some other format. */
  readonly passedOver: number;
  /** How many files were rewritten, and why each other one that has fixes was left alone. */
  readonly fixed: number;
  readonly unfixed: readonly string[];
  /** Findings left out because the baseline has them, and entries of the baseline that nothing matched. */
  readonly known: number;
  readonly stale: number;
}

export const NO_CONTRACT_ADVICE =
  "there are tools, and no contract limits them; `aclint tools list` shows them, and `aclint init --from PATH` drafts one";

export function countOf(severity: Severity, { findings }: Run): number {
  return findings.filter((finding) => finding.severity === severity).length;
}

/** "3 files checked: 1 error, 2 warnings; 14 known findings in the baseline". */
export function tally(run: Run): string {
  const counts = SEVERITIES.map((severity) => [countOf(severity, run), severity] as const)
    .filter(([amount]) => amount > 0)
    .map(([amount, severity]) => count(amount, severity));
  const fixable = run.findings.filter((finding) => finding.fix).length;
  const parts = [
    `${count(run.files, "file")} checked: ${counts.join(", ") || (run.known > 0 ? "no new findings" : "no findings")}`,
    run.failures.length > 0 && `${count(run.failures.length, "path")} could not be checked`,
    run.passedOver > 0 && `${count(run.passedOver, "file")} of some other format passed over`,
    run.fixed > 0 && `${count(run.fixed, "file")} fixed`,
    run.unfixed.length > 0 && `${count(run.unfixed.length, "file")} left unfixed`,
    fixable > 0 && `${fixable} fixable with --fix`,
    run.known > 0 && `${count(run.known, "known finding")} in the baseline`,
    run.stale > 0 &&
      `${count(run.stale, "baseline entry", "baseline entries")} to remove with --prune-baseline`,
  ];
  return parts.filter(Boolean).join("; ");
}
