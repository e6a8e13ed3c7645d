import { createMemoryStore } from "../store/memory.js";
import type { Store } from "../store/store.js";
import { reasonOf } from "../text/phrases.js";
import { type BodyFault, envelopesInBody, envelopesInText } from "./body.js";
import { isSignedBy } from "./envelope.js";
import { isEmpty, numberOf, textOf } from "./fields.js";
import { isObject, type Json, type JsonObject } from "./json-reader.js";
import { Keyring } from "./keyring.js";
import type { PublicKey } from "./keys.js";
import { type OnError, warn } from "./on-error.js";
import { type Envelope, type Reason, refusalOf, type Reply, replyTo, type Verdict } from "./reply.js";
import { type Trust, type TrustList, trustSource } from "./trust.js";

export interface GuardOptions {
  /** The time in milliseconds. */
  readonly now?: () => number;
  /** Where nonces are kept. In memory by default, which a restart forgets. */
  readonly store?: Store | Promise<Store>;
  /** The most live nonces. 50,000 by default. */
  readonly maxNonces?: number;
  /** The most live nonces for any one key. No limit of its own by default. */
  readonly maxNoncesPerKey?: number;
  /** Hex public keys by agent id, for senders that embed none. It keeps nobody out: `trust` does. */
  readonly knownKeys?: Readonly<Record<string, string>>;
  readonly requireSignature?: boolean;
  /** The only keys to accept: the path of a trust file, or a list. It implies `requireSignature`. */
  readonly trust?: string | TrustList;
  /** Hears why the store or the trust file is failing, once for each outage. A process warning by default. */
  readonly onError?: OnError;
  /** @internal Keeps this guard's nonces apart from an inbox's on the same store. */
  readonly scope?: string;
}

export interface Guard {
  /** Judges the body of a webhook request. */
  readonly receive: (body: string) => Promise<Reply>;
  /** Judges the frames inside any text, such as a chat message or a datagram. */
  readonly receiveText: (text: string) => Promise<Reply>;
}

export const MAX_AGE_SECONDS = 900;
export const MAX_SKEW_SECONDS = 120;
const OUTAGE_RETRY_SECONDS = 1;

type Finding = { reason: Reason; verified: boolean | null } & Omit<Verdict, "result">;

export function createGuard(options: GuardOptions = {}): Guard {
  const { now = Date.now, maxNonces = 50_000, maxNoncesPerKey = maxNonces, scope = "beacon" } = options;
  for (const [name, limit] of Object.entries({ maxNonces, maxNoncesPerKey })) {
    if (!Number.isSafeInteger(limit) || limit < 1)
      throw new RangeError(`${name} must be a whole number above 0`);
  }
  const keyring = new Keyring(options.knownKeys ?? {});
  const currentTrust = options.trust === undefined ? undefined : trustSource(options.trust);
  const [storeOutage, trustOutage] = [outage(options.onError), outage(options.onError)];
  const store = Promise.resolve(options.store ?? createMemoryStore());
  store.catch(storeOutage.report);

  async function judgeAll(candidates: Json[] | BodyFault): Promise<Reply> {
    if (!Array.isArray(candidates)) return refusalOf(candidates);
    let trust: Trust | undefined;
    try {
      trust = currentTrust?.();
      trustOutage.end();
    } catch (error) {
      trustOutage.report(error);
      const finding = {
        reason: "trust_unavailable",
        verified: null,
        retryAfter: OUTAGE_RETRY_SECONDS,
      } as const;
      return replyTo(candidates.map((candidate) => verdictOn(candidate, finding)));
    }
    const verdicts = candidates.map(async (candidate) => verdictOn(candidate, await judge(candidate, trust)));
    return replyTo(await Promise.all(verdicts));
  }

  function judge(envelope: Json, trust?: Trust): Finding | Promise<Finding> {
    if (!isObject(envelope)) return { reason: "malformed_envelope", verified: null };
    if (isEmpty(envelope.sig)) {
      const wasSigned = !isEmpty(envelope.pubkey) || (numberOf(envelope.v) ?? 1) >= 2;
      if (wasSigned || options.requireSignature || trust)
        return { reason: "signature_missing", verified: null };
      return { reason: "legacy_unsigned", verified: null, envelope: handOver(envelope) };
    }
    const key = keyring.keyFor(envelope, trust);
    if (key === "signature_unverifiable") return { reason: key, verified: null };
    if (key === "signature_invalid" || !isSignedBy(envelope, key)) {
      return { reason: "signature_invalid", verified: false };
    }
    const objection = trust?.objectionTo(key, now());
    if (objection) return { reason: objection, verified: true };
    keyring.learn(key);
    return admitOnce(envelope, key).then((finding) => ({ ...finding, verified: true }));
  }

  async function admitOnce(envelope: JsonObject, key: PublicKey): Promise<Omit<Finding, "verified">> {
    const nonce = nonceOf(envelope);
    if (nonce === "") return { reason: "missing_nonce" };
    const ts = Math.trunc(numberOf(envelope.ts) ?? NaN);
    if (Number.isNaN(ts)) return { reason: "missing_ts" };
    const seconds = Math.floor(now() / 1000);
    const staleBefore = seconds - MAX_AGE_SECONDS;
    // Negated, so that a clock which gives NaN refuses.
    if (!(ts >= staleBefore)) return { reason: "stale_ts" };
    if (ts > seconds + MAX_SKEW_SECONDS) return { reason: "future_ts" };
    try {
      const limits = { maxNonces, maxPerSender: maxNoncesPerKey };
      const claim = await (await store).claim({ scope, sender: key.hex, nonce, ts, staleBefore, ...limits });
      storeOutage.end();
      if (claim.outcome === "claimed") return { reason: "ok", envelope: handOver(envelope, key) };
      if (claim.outcome === "full") return { reason: "nonce_cache_full", retryAfter: claim.retryAfter };
      return { reason: claim.outcome === "stale" ? "stale_ts" : "replay_nonce" };
    } catch (error) {
      storeOutage.report(error);
      return { reason: "store_unavailable", retryAfter: OUTAGE_RETRY_SECONDS };
    }
  }

  return {
    receive: async (body) => judgeAll(envelopesInBody(body)),
    receiveText: async (text) => judgeAll(envelopesInText(text)),
  };
}

function nonceOf(envelope: JsonObject): string {
  return textOf(envelope.nonce).trim();
}

function verdictOn(candidate: Json, { reason, verified, envelope, retryAfter }: Finding): Verdict {
  const fields = isObject(candidate) ? candidate : {};
  const accepted = envelope !== undefined;
  const result = { nonce: nonceOf(fields), kind: textOf(fields.kind), verified, accepted, reason };
  return { result, envelope, retryAfter };
}

/** Leaves nothing in an envelope that the application could mistake for verified. */
function handOver(envelope: JsonObject, key?: PublicKey): Envelope {
  delete envelope._beacon_version;
  if (key) return Object.assign(envelope, { agent_id: key.agentId, pubkey: key.hex });
  if (envelope.agent_id !== undefined) envelope.claimed_agent_id = envelope.agent_id;
  delete envelope.agent_id;
  delete envelope.pubkey;
  delete envelope.sig;
  return envelope;
}

/** Reports a failure once, however many envelopes meet it. */
function outage(onError: OnError = warn) {
  let reported: string | undefined;
  return {
    report: (error: unknown) => {
      if (reported !== reasonOf(error)) onError(error);
      reported = reasonOf(error);
    },
    end: () => (reported = undefined),
  };
}
