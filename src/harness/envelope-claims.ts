import { signEnvelope, withSignature } from "../signing/envelope.js";
import { MAX_AGE_SECONDS, MAX_SKEW_SECONDS } from "../beacon/guard.js";
import { createIdentity, type Identity } from "../signing/identity.js";
import { readJson } from "../signing/json-reader.js";
import type { Reason } from "../beacon/reply.js";
import type { Claim } from "./check.js";

/** An envelope and its expected result. With "refused", any reason for the refusal will do. */
export type Delivery = readonly [envelope: object, expected: Reason | "refused"];

export interface EnvelopeClaim extends Claim {
  readonly beyond?: true;
  /** Whether the envelopes are sent all at once. Their results may then come in any order. */
  readonly together?: true;
  readonly deliveries: (identity: Identity) => readonly Delivery[];
}

/** How far outside the window a timestamp is put, so that a slightly different clock changes no verdict. */
const MARGIN_SECONDS = 60;
const DUPLICATES = 8;

/** A test envelope. It has a kind of its own, so that an application can tell it from real work. */
export const probe = (identity: Identity, fields: object = {}) =>
  signEnvelope({ kind: "aclint-falsify", text: "probe 1", ...fields }, identity);

const aged = (identity: Identity, seconds: number) =>
  probe(identity, { ts: Math.floor(Date.now() / 1000) - seconds });

export const ENVELOPE_CLAIMS: readonly EnvelopeClaim[] = [
  {
    id: "T1-replay",
    title: "An envelope sent twice is refused the second time",
    deliveries(identity) {
      const envelope = probe(identity);
      return [
        [envelope, "ok"],
        [envelope, "replay_nonce"],
      ];
    },
  },
  {
    id: "T2-tamper",
    title: "An envelope with one byte changed is refused",
    deliveries: (identity) => [[{ ...probe(identity), text: "probe 2" }, "signature_invalid"]],
  },
  {
    id: "T3-stale",
    title: "An envelope that is too old is refused",
    deliveries: (identity) => [[aged(identity, MAX_AGE_SECONDS + MARGIN_SECONDS), "stale_ts"]],
  },
  {
    id: "T3-future",
    title: "An envelope from the future is refused",
    deliveries: (identity) => [[aged(identity, -MAX_SKEW_SECONDS - MARGIN_SECONDS), "future_ts"]],
  },
  {
    id: "T4-valid-once",
    title: "A valid envelope is accepted, and no other with its nonce",
    deliveries(identity) {
      const envelope = probe(identity);
      return [
        [envelope, "ok"],
        [probe(identity, { nonce: envelope.nonce, text: "probe 2" }), "replay_nonce"],
      ];
    },
  },
  {
    id: "concurrent-duplicates",
    title: "Of several copies sent at once, one is accepted",
    beyond: true,
    together: true,
    deliveries(identity) {
      const envelope = probe(identity);
      return Array.from({ length: DUPLICATES }, (_, index) => [
        envelope,
        index === 0 ? "ok" : "replay_nonce",
      ]);
    },
  },
  {
    id: "stripped-signature",
    title: "A signed envelope with its signature removed is refused",
    beyond: true,
    deliveries: (identity) => [[{ ...probe(identity), sig: undefined }, "refused"]],
  },
  {
    id: "mismatched-id",
    title: "An envelope signed under an id that is not its key's is refused",
    beyond: true,
    deliveries: (identity) => [
      [withSignature({ ...probe(identity), agent_id: createIdentity().agentId }, identity), "refused"],
    ],
  },
  {
    id: "non-ascii-text",
    title: "A valid envelope with non-ASCII text and keys is accepted",
    beyond: true,
    // The two keys sort one way by code point, and the other way in UTF-16.
    deliveries: (identity) => [
      [probe(identity, { text: "Grüße, 世界 🌍", data: { "\uffe5": 1, "🌍": 2 } }), "ok"],
    ],
  },
  {
    id: "floats",
    title: "A valid envelope with floats is accepted",
    beyond: true,
    // This is read from text, because JavaScript has no other way to say 5.0.
    deliveries(identity) {
      const floats = readJson("[5.0, 0.1, 1e-7, 1.5e16]");
      return [[probe(identity, { data: "value" in floats && floats.value }), "ok"]];
    },
  },
];
