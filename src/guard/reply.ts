import type { BodyFault } from "./body.js";
import type { Json } from "./json-reader.js";

export const REASONS = [
  "ok",
  "legacy_unsigned",
  "malformed_envelope",
  "signature_missing",
  "signature_unverifiable",
  "signature_invalid",
  "key_revoked",
  "key_untrusted",
  "missing_nonce",
  "missing_ts",
  "stale_ts",
  "future_ts",
  "replay_nonce",
  "nonce_cache_full",
  "store_unavailable",
  "trust_unavailable",
] as const;

export type Reason = (typeof REASONS)[number];

/** An envelope that was let in. `agent_id` and `pubkey` are there when a signature proved them, and only then. */
export interface Envelope {
  readonly agent_id?: string;
  readonly pubkey?: string;
  readonly [field: string]: Json | undefined;
}

export interface Result {
  readonly nonce: string;
  readonly kind: string;
  /** Whether the signature is right, or null if none could be checked. */
  readonly verified: boolean | null;
  readonly accepted: boolean;
  readonly reason: Reason;
}

export interface Reply {
  readonly status: 200 | 400 | 413 | 503;
  readonly body: {
    readonly ok: boolean;
    readonly received: number;
    readonly results: readonly Result[];
    readonly error?: string;
  };
  readonly accepted: readonly Envelope[];
  /** With status 503: the seconds after which another attempt may succeed. */
  readonly retryAfter?: number;
}

/** The guard's finding on one envelope. `retryAfter` marks a refusal that is no fault of the sender's. */
export interface Verdict {
  readonly result: Result;
  readonly envelope?: Envelope;
  readonly retryAfter?: number;
}

export function refusalOf({ status, error }: BodyFault): Reply {
  return { status, body: { ok: false, received: 0, results: [], error }, accepted: [] };
}

export function replyTo(verdicts: readonly Verdict[]): Reply {
  if (verdicts.length === 0) return refusalOf({ status: 400, error: "No beacon envelopes found" });
  const results = verdicts.map(({ result }) => result);
  const accepted = verdicts.map(({ envelope }) => envelope).filter((envelope) => envelope !== undefined);
  const body = { ok: accepted.length > 0, received: accepted.length, results };
  if (body.ok) return { status: 200, body, accepted };
  const deferred = verdicts.find(({ retryAfter }) => retryAfter !== undefined);
  if (!deferred) return { status: 400, body: { ...body, error: "no_valid_envelopes" }, accepted };
  return {
    status: 503,
    body: { ...body, error: deferred.result.reason },
    accepted,
    retryAfter: deferred.retryAfter,
  };
}
