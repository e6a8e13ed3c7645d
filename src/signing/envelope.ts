import { randomBytes, sign, verify } from "node:crypto";
import { promisify } from "node:util";
import { writeJson } from "./canonical-json.js";
import type { Identity } from "./identity.js";
import type { JsonObject } from "./json-reader.js";
import { type PublicKey, readHex } from "./keys.js";

/**
 * The fields to sign. Any that JSON can hold may be added.
 *
 * @example
 * const payload: Payload = { kind: "deploy", service: "web" };
 */
export interface Payload {
  readonly kind: string;
  /** Seconds since 1970. The present, if left out. */
  readonly ts?: number;
  /** Random, if left out. */
  readonly nonce?: string;
  readonly [field: string]: unknown;
}

/**
 * A payload with its sender and signature, ready to send.
 *
 * @example
 * const envelope: SignedEnvelope = signEnvelope({ kind: "hello" }, identity);
 */
export interface SignedEnvelope extends Payload {
  readonly v: 2;
  readonly ts: number;
  readonly nonce: string;
  readonly agent_id: string;
  readonly pubkey: string;
  readonly sig: string;
}

const UNSIGNED_FIELDS = ["sig", "_beacon_version"];
const NONCE_BYTES = 6;
const SIGNATURE_BYTES = 64;

const verifyOffThread = promisify(verify);

/**
 * Signs a payload, adding the time and a nonce if it has none.
 *
 * @example
 * const body = JSON.stringify(signEnvelope({ kind: "hello" }, await loadIdentity()));
 *
 * @throws TypeError if the payload holds something that JSON cannot.
 */
export function signEnvelope(payload: Payload, identity: Identity): SignedEnvelope {
  const fields = {
    ...payload,
    v: 2 as const,
    ts: payload.ts ?? Math.floor(Date.now() / 1000),
    nonce: payload.nonce ?? randomBytes(NONCE_BYTES).toString("hex"),
    agent_id: identity.agentId,
    pubkey: identity.publicKey,
  };
  return withSignature(fields, identity);
}

/** Signs exactly these fields, without checking or adding any. The harness makes bad envelopes with it. */
export function withSignature<Fields extends object>(fields: Fields, identity: Identity) {
  return { ...fields, sig: sign(null, signedBytes(fields), identity.privateKey).toString("hex") };
}

export function isSignedBy(
  envelope: JsonObject,
  key: PublicKey,
  { offThread = false },
): boolean | Promise<boolean> {
  const signature = readHex(envelope.sig, SIGNATURE_BYTES);
  if (!signature) return false;
  return (offThread ? verifyOffThread : verify)(null, signedBytes(envelope), key.object, signature);
}

function signedBytes(envelope: object): Buffer {
  return Buffer.from(writeJson(envelope, { omit: UNSIGNED_FIELDS }), "latin1");
}
