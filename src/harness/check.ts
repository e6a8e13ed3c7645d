/** A statement about a guard or a gate, which the harness tries to prove false. */
export interface Claim {
  readonly id: string;
  readonly title: string;
}

export interface CheckResult {
  readonly passed: boolean;
  readonly expected: string;
  readonly observed: string;
}

/** A claim and the result of testing it. */
export interface Check extends Claim, CheckResult {
  /** Whether it goes beyond T1 to T4, the four tests of Beacon's own specification. */
  readonly beyond: boolean;
  /** What was tested: a URL, a module, "the bundled guard" or "the bundled enforcer". */
  readonly target: string;
  /** The contract that it was derived from, named as it was given. */
  readonly file?: string;
}

/** Counts repeated items, as in "ok, 7 × replay_nonce". */
export function tallied(items: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].map(([item, times]) => (times > 1 ? `${times} × ${item}` : item)).join(", ");
}
