import { reasonOf } from "../base/text/phrases.js";
import { canonicalJson } from "./canonical-json.js";
import { type Answer, inboxUrl, post, shownUrl, verdictIn } from "./post.js";
import { type RetryOptions, type Setback, withRetries } from "./retry.js";

export interface SendOptions extends RetryOptions {
  /** Milliseconds for each attempt. 15,000 by default. */
  readonly timeout?: number;
}

export interface Receipt {
  /** Whether the inbox has the envelope, from the last attempt or an earlier one. */
  readonly delivered: boolean;
  readonly reason?: string;
  readonly status: number;
  readonly body: Answer["body"];
}

const MAX_RETRY_AFTER_SECONDS = 5;

/** Posts an envelope, and the very same one on each retry. Throws if the last attempt gets no answer. */
export async function sendWebhook(
  url: string | URL,
  envelope: object,
  options: SendOptions = {},
): Promise<Receipt> {
  const [target, text] = [inboxUrl(url), canonicalJson(envelope)];
  let attemptsInDoubt = 0;
  async function attempt() {
    const earlierMayHaveArrived = attemptsInDoubt++ > 0;
    const answer = await post(target, text, options.timeout);
    const { accepted, reason } = verdictIn(answer);
    // A store that timed out may still have recorded the nonce of an envelope that the inbox turned away.
    if (reason === "store_unavailable") attemptsInDoubt--;
    return { ...answer, reason, delivered: accepted || (reason === "replay_nonce" && earlierMayHaveArrived) };
  }
  try {
    const { delivered, reason, status, body } = await withRetries(attempt, options, setbackIn);
    return { delivered, reason, status, body };
  } catch (cause) {
    throw new Error(`cannot reach ${shownUrl(target)}: ${reasonOf(cause)}`, { cause });
  }
}

function setbackIn({ status, retryAfter = 0 }: Answer): Setback | undefined {
  if (status !== 429 && status < 500) return undefined;
  return { reason: `status ${status}`, atLeast: Math.min(retryAfter, MAX_RETRY_AFTER_SECONDS) * 1000 };
}
