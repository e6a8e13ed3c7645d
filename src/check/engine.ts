// The engine has three steps: examine a source, run the rules, and filter what they report.
import type { ScriptSource } from "../carriers/index.js";
import type { Diagnostic } from "./diagnostic.js";
import { examine, type Examined, type ExamineOptions } from "./examine.js";
import { applySettings, type FilterOptions, withoutHeldBack } from "./filter.js";
import { runRules } from "./run-rules.js";

export type Plan = ExamineOptions & FilterOptions;

export interface Outcome {
  /** A host passes these through `withoutHeldBack`, once it knows which of them it hides. */
  readonly diagnostics: readonly Diagnostic[];
  /** The ids of the rules that could not run on all of the source. */
  readonly skipped: readonly string[];
}

export function checkExamined(examined: Examined, plan: Plan): Outcome {
  const { catalogue, settings } = plan;
  // A rule that is off still runs for a suppression's sake, which would otherwise look unused.
  const maySuppress =
    settings?.size && examined.source.comments.some(({ text }) => /aclint-disable/i.test(text));
  const rules = catalogue.rules.filter(({ id }) => maySuppress || settings?.get(id)?.severity !== "off");
  const results = runRules(examined, rules, settings);
  const notRun = catalogue.rules.filter((rule) => examined.source.faults.length > 0 && !rules.includes(rule));
  return {
    diagnostics: applySettings(examined, results, plan),
    skipped: [...results.skipped, ...notRun.map(({ id }) => id)],
  };
}

/** All three steps, for a host that has no baseline. */
export function lintSource(file: string, source: ScriptSource, plan: Plan): Diagnostic[] {
  return withoutHeldBack(checkExamined(examine(file, source, plan), plan).diagnostics);
}
