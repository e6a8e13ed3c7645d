import type { RuleInfo } from "../../check/rule.js";
import type { Annotation } from "../../report/annotations.js";

/** What one part of the Action adds to the job. */
export interface Stage {
  /** For the log; already safe to print. */
  readonly log?: string;
  /** For the summary. */
  readonly markdown?: string;
  readonly annotations?: readonly Annotation[];
  /** With these, its annotations go into the SARIF report too. */
  readonly sarifRules?: readonly RuleInfo[];
  readonly outputs?: Readonly<Record<string, number>>;
  /** What it was asked to do and could not. Each fails the step. */
  readonly failures?: readonly string[];
  /** The same, where that is no reason to fail. */
  readonly warnings?: readonly string[];
  /** Why the step fails, if what it found fails it. */
  readonly verdict?: string;
  /** What a person should do about it, or about something that passed and still needs their eyes. */
  readonly advice?: string;
}
