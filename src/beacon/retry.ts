import { setTimeout as sleep } from "node:timers/promises";
import { reasonOf } from "../base/text/phrases.js";

export interface RetryOptions {
  /** How many times to try, the first included. 3 by default. */
  readonly attempts?: number;
  /** Milliseconds before the second attempt, doubled for each later one. 1,000 by default. */
  readonly delay?: number;
  readonly onRetry?: (retry: { readonly reason: string; readonly wait: number }) => void;
}

/** Why another attempt is worth making, and the fewest milliseconds to wait for it. */
export interface RetryReason {
  readonly reason: string;
  readonly atLeast?: number;
}

/** Repeats `attempt` while it throws or has a reason to be retried, and returns its last outcome. */
export async function withRetries<T>(
  attempt: () => Promise<T>,
  { attempts = 3, delay = 1000, onRetry }: RetryOptions,
  retryReasonOf: (outcome: T) => RetryReason | undefined = () => undefined,
): Promise<T> {
  for (let made = 1; made < attempts; made++) {
    let retry: RetryReason | undefined;
    try {
      const outcome = await attempt();
      retry = retryReasonOf(outcome);
      if (!retry) return outcome;
    } catch (error) {
      retry = { reason: reasonOf(error) };
    }
    // The jitter keeps senders that failed together from returning together.
    const wait = Math.max(delay * 2 ** (made - 1), retry.atLeast ?? 0) * (1 + Math.random() / 4);
    onRetry?.({ reason: retry.reason, wait });
    await sleep(wait);
  }
  return attempt();
}
