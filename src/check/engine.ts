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
  const results = runRules(examined, plan.catalogue.rules, plan.settings);
  return { diagnostics: applySettings(examined, results, plan), skipped: [...results.skipped] };
}

/** All three steps, for a host that has no baseline. */
export function lintSource(file: string, source: ScriptSource, plan: Plan): Diagnostic[] {
  return withoutHeldBack(checkExamined(examine(file, source, plan), plan).diagnostics);
}
