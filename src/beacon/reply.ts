import type { BodyError } from "./body.js";
import type { Json } from "../signing/json-reader.js";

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

/**
 * Why an envelope was accepted or refused.
 *
 * @example
 * const reasons: Reason[] = reply.body.results.map(({ reason }) => reason);
 */
export type Reason = (typeof REASONS)[number];

/**
 * An accepted envelope. It has `agent_id` and `pubkey` if, and only if, a signature proved them.
 *
 * @example
 * const onEnvelope = (envelope: Envelope) => envelope.pubkey === alice.publicKey && deploy(envelope);
 */
export interface Envelope {
  readonly agent_id?: string;
  readonly pubkey?: string;
  readonly [field: string]: Json | undefined;
}

export interface EnvelopeResult {
  readonly nonce: string;
  readonly kind: string;
  /** Whether the signature is right, or null if none could be checked. */
  readonly verified: boolean | null;
  readonly accepted: boolean;
  readonly reason: Reason;
}

/**
 * A guard's answer: the response for the sender, and the envelopes to act on.
 *
 * @example
 * const { status, body, accepted }: Reply = await guard.receive(text);
 * response.writeHead(status).end(JSON.stringify(body));
 */
export interface Reply {
  readonly status: 200 | 400 | 413 | 503;
  readonly body: {
    readonly ok: boolean;
    readonly received: number;
    readonly results: readonly EnvelopeResult[];
    readonly error?: string;
  };
  readonly accepted: readonly Envelope[];
  /** With status 503: the seconds after which another attempt may succeed. */
  readonly retryAfter?: number;
}

/** What happened to one envelope. `retryAfter` is set when the guard, not the sender, is the reason for a refusal. */
export interface EnvelopeOutcome {
  readonly result: EnvelopeResult;
  readonly envelope?: Envelope;
  readonly retryAfter?: number;
}

export function refusalOf({ status, error }: BodyError): Reply {
  return { status, body: { ok: false, received: 0, results: [], error }, accepted: [] };
}

export function replyTo(outcomes: readonly EnvelopeOutcome[]): Reply {
  if (outcomes.length === 0) return refusalOf({ status: 400, error: "No beacon envelopes found" });
  const results = outcomes.map(({ result }) => result);
  const accepted = outcomes.map(({ envelope }) => envelope).filter((envelope) => envelope !== undefined);
  const body = { ok: accepted.length > 0, received: accepted.length, results };
  if (body.ok) return { status: 200, body, accepted };
  const deferred = outcomes.find(({ retryAfter }) => retryAfter !== undefined);
  if (!deferred) return { status: 400, body: { ...body, error: "no_valid_envelopes" }, accepted };
  return {
    status: 503,
    body: { ...body, error: deferred.result.reason },
    accepted,
    retryAfter: deferred.retryAfter,
  };
}
