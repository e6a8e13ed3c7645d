import type { Span } from "../base/source/node.js";

/** `# aclint-disable-next-line AC201 until 2027-01-31 -- reason`, once for each rule that it names. */
export interface Suppression {
  /** "next-line" or "file", if the comment is well formed. */
  readonly scope: string;
  /** As written; empty when the comment names none. */
  readonly rule: string;
  readonly until?: string;
  readonly reason: string;
  readonly span: Span;
  /** The next line that is neither blank nor a comment. */
  readonly nextLine: number;
}

/** Why a suppression suppresses nothing. */
export type Flaw =
  | "scope"
  | "no-rule"
  | "unknown-rule"
  | "unsuppressible"
  | "locked"
  | "no-reason"
  | "bad-date"
  | "expired"
  | "unused";

export interface Judged extends Suppression {
  readonly flaw: Flaw;
  /** For an unknown rule, what was probably meant. */
  readonly advice?: string;
}
