import { createMemoryStore } from "../store/memory.js";
import type { Store } from "../store/store.js";
import { reasonOf } from "../base/text/phrases.js";
import { type BodyFault, envelopesInBody, envelopesInText } from "./body.js";
import { isSignedBy } from "./envelope.js";
import { isEmpty, numberOf, textOf } from "./fields.js";
import { isObject, type Json, type JsonObject } from "./json-reader.js";
import { Keyring } from "./keyring.js";
import type { PublicKey } from "./keys.js";
import { Outage } from "../base/options/handlers.js";
import { type OnError, reporter } from "./on-error.js";
import { refuseUnknown } from "../base/options/plain-data.js";
import {
  type Envelope,
  type Reason,
  refusalOf,
  type Reply,
  replyTo,
  type Result,
  type Verdict,
} from "./reply.js";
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

const OPTIONS: readonly (keyof GuardOptions)[] = [
  "now",
  "store",
  "maxNonces",
  "maxNoncesPerKey",
  "knownKeys",
  "requireSignature",
  "trust",
  "onError",
  "scope",
];

export const MAX_AGE_SECONDS = 900;
export const MAX_SKEW_SECONDS = 120;
const OUTAGE_RETRY_SECONDS = 1;

type Finding = Pick<Result, "reason" | "verified"> & Omit<Verdict, "result">;

const TRUST_UNAVAILABLE: Finding = {
  reason: "trust_unavailable",
  verified: null,
  retryAfter: OUTAGE_RETRY_SECONDS,
};

export function createGuard(options: GuardOptions = {}): Guard {
  refuseUnknown(options, OPTIONS);
  const { now = Date.now, store = createMemoryStore(), scope = "beacon", onError } = options;
  const { maxNonces = 50_000, maxNoncesPerKey = maxNonces, knownKeys = {}, requireSignature } = options;
  for (const [name, limit] of Object.entries({ maxNonces, maxNoncesPerKey })) {
    if (Number.isSafeInteger(limit) && limit > 0) continue;
    throw new RangeError(`${name} must be a whole number above 0`);
  }
  const keyring = new Keyring(knownKeys);
  // Even when undefined, so that a path missing from the environment never lets everyone in.
  const currentTrust = "trust" in options ? trustSource(options.trust) : undefined;
  const [storeOutage, trustOutage] = [new Outage(reporter(onError)), new Outage(reporter(onError))];
  const opening = Promise.resolve(store);
  opening.catch((error: unknown) => storeOutage.begin(error));
  let bodiesInHand = 0;

  async function receive(candidates: Json[] | BodyFault): Promise<Reply> {
    if (!Array.isArray(candidates)) return refusalOf(candidates);
    bodiesInHand++;
    try {
      return replyTo(await judge(candidates));
    } finally {
      bodiesInHand--;
    }
  }

  async function judge(candidates: Json[]): Promise<Verdict[]> {
    let trust: Trust | undefined;
    try {
      trust = currentTrust?.();
      trustOutage.end();
    } catch (error) {
      // Whoever is mending the file needs to hear of the next mistake too.
      trustOutage.begin(error, reasonOf(error));
      return candidates.map((candidate) => verdictOn(candidate, TRUST_UNAVAILABLE));
    }
    // Claims are made in order but not awaited in turn, so that a list costs one write to disk.
    const verdicts: Promise<Verdict>[] = [];
    for (const candidate of candidates) {
      const proof = await authenticate(candidate, trust);
      const finding = "key" in proof ? admitOnce(proof.envelope, proof.key) : Promise.resolve(proof);
      verdicts.push(finding.then((found) => verdictOn(candidate, found)));
    }
    return Promise.all(verdicts);
  }

  async function authenticate(
    envelope: Json,
    trust?: Trust,
  ): Promise<Finding | { envelope: JsonObject; key: PublicKey }> {
    if (!isObject(envelope)) return { reason: "malformed_envelope", verified: null };
    if (isEmpty(envelope.sig)) {
      const wasSigned = !isEmpty(envelope.pubkey) || (numberOf(envelope.v) ?? 1) >= 2;
      return wasSigned || requireSignature || trust
        ? { reason: "signature_missing", verified: null }
        : { reason: "legacy_unsigned", verified: null, envelope: handOver(envelope) };
    }
    const key = keyring.keyFor(envelope, trust);
    if (key === "signature_unverifiable") return { reason: key, verified: null };
    // Another thread is quicker only when this one has other work to get on with.
    if (key === "signature_invalid" || !(await isSignedBy(envelope, key, { offThread: bodiesInHand > 1 }))) {
      return { reason: "signature_invalid", verified: false };
    }
    const objection = trust?.objectionTo(key, now());
    if (objection) return { reason: objection, verified: true };
    keyring.learn(key);
    return { envelope, key };
  }

  async function admitOnce(envelope: JsonObject, key: PublicKey): Promise<Finding> {
    const found = (reason: Reason, retryAfter?: number) => ({ reason, verified: true, retryAfter });
    const nonce = nonceOf(envelope);
    if (nonce === "") return found("missing_nonce");
    const ts = Math.trunc(numberOf(envelope.ts) ?? NaN);
    if (Number.isNaN(ts)) return found("missing_ts");
    try {
      const nonces = await opening;
      const staleBefore = Math.floor(now() / 1000) - MAX_AGE_SECONDS;
      // Negated, so that a clock which gives NaN refuses.
      if (!(ts >= staleBefore)) return found("stale_ts");
      if (ts > staleBefore + MAX_AGE_SECONDS + MAX_SKEW_SECONDS) return found("future_ts");
      const claim = await nonces.claim({
        scope,
        sender: key.hex,
        nonce,
        ts,
        staleBefore,
        maxNonces,
        maxPerSender: maxNoncesPerKey,
      });
      storeOutage.end();
      if (claim.outcome === "claimed")
        return { reason: "ok", verified: true, envelope: handOver(envelope, key) };
      if (claim.outcome === "full") return found("nonce_cache_full", claim.retryAfter);
      return found(claim.outcome === "stale" ? "stale_ts" : "replay_nonce");
    } catch (error) {
      storeOutage.begin(error);
      return found("store_unavailable", OUTAGE_RETRY_SECONDS);
    }
  }

  return {
    receive: async (body) => receive(envelopesInBody(body)),
    receiveText: async (text) => receive(envelopesInText(text)),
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
