import { createPrivateKey, createPublicKey, type KeyObject, randomBytes } from "node:crypto";
import { agentIdOf } from "./keys.js";

export interface PublicIdentity {
  /** A 48-bit name for the key. It is too short to trust: compare `publicKey`. */
  readonly agentId: string;
  /** 64 lower-case hex digits. */
  readonly publicKey: string;
}

/**
 * An Ed25519 key pair that signs envelopes.
 *
 * @example
 * const { publicKey }: Identity = await loadIdentity();
 */
export interface Identity extends PublicIdentity {
  readonly privateKey: KeyObject;
}

export const KEY_BYTES = 32;
/** What precedes an Ed25519 seed in PKCS #8 (RFC 8410), the one form in which Node takes a seed alone. */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/**
 * Creates a new Ed25519 identity, or derives one from a 32-byte seed.
 *
 * @example
 * const { agentId, publicKey } = createIdentity();
 *
 * @throws TypeError if the seed is not 32 bytes.
 */
export function createIdentity(seed: Uint8Array = randomBytes(KEY_BYTES)): Identity {
  if (!(seed instanceof Uint8Array) || seed.length !== KEY_BYTES) {
    throw new TypeError(`an identity's seed must be ${KEY_BYTES} bytes`);
  }
  const privateKey = createPrivateKey({
    key: Buffer.concat([PKCS8_PREFIX, seed]),
    format: "der",
    type: "pkcs8",
  });
  const publicKey = createPublicKey(privateKey).export({ format: "der", type: "spki" }).subarray(-KEY_BYTES);
  return { agentId: agentIdOf(publicKey), publicKey: publicKey.toString("hex"), privateKey };
}

export function seedOf({ privateKey }: Identity): Buffer {
  return privateKey.export({ format: "der", type: "pkcs8" }).subarray(-KEY_BYTES);
}
