import type { Check } from "../../harness/check.js";
import { LOADS } from "../../harness/contract-claims.js";
import { falsify } from "../../harness/falsify.js";
import {
  checksAsAnnotations,
  checksAsMarkdown,
  checksAsRules,
  checksAsText,
  summariseChecks,
} from "../../report/checks.js";
import { count, reasonOf } from "../../base/text/phrases.js";
import { fromRepositoryRoot } from "../../repository/paths.js";
import type { Inputs } from "./inputs.js";
import type { Stage } from "./stage.js";

export async function harnessStage(inputs: Inputs, files: readonly string[]): Promise<Stage> {
  const { harness, harnessUrl: url, harnessModule: module, harnessAllowRemote: allowRemote } = inputs;
  if (!harness) return {};
  try {
    const all = await falsify({ files, url, module, allowRemote });
    // Why our own enforcer refuses a contract is a finding already, which fail-on and the baseline govern.
    const isFinding = ({ id, passed }: Check) => module === undefined && id === LOADS.id && !passed;
    const checks = all.filter((check) => !isFinding(check));
    const untried = all.length - checks.length;
    const note =
      untried > 0 ? [`Not tried: ${count(untried, "contract")} that the enforcer refuses to load.`] : [];
    const failed = checks.filter(({ passed }) => !passed);
    return {
      log: [failed.length > 0 ? checksAsText(checks, false) : summariseChecks(checks), ...note].join("\n"),
      markdown: [checksAsMarkdown(checks), ...note].join("\n\n"),
      annotations: checksAsAnnotations(checks, fromRepositoryRoot(process.cwd())),
      sarifRules: checksAsRules(checks),
      verdict: failed.length > 0 ? `the harness proved ${count(failed.length, "claim")} false` : undefined,
      advice:
        failed.length > 0 ? "Mend the guard or the enforcer that let each failed check through." : undefined,
    };
  } catch (error) {
    return { failures: [`the harness could not run: ${reasonOf(error)}`] };
  }
}
