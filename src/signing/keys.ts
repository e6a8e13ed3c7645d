import { createPublicKey, hash, type KeyObject } from "node:crypto";

const HEX_PAIRS = /^(?:[\da-fA-F]{2}|[ \t-\r])*$/;

const FIELD_PRIME = 2n ** 255n - 19n;
const ORDER_EIGHT_Y = 0x7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7n;
/** The y of each point of order 1, 2, 4 or 8. Anyone can sign for these keys, and OpenSSL accepts them. */
const SMALL_ORDER_Y = [0n, 1n, FIELD_PRIME - 1n, ORDER_EIGHT_Y, FIELD_PRIME - ORDER_EIGHT_Y];

export interface PublicKey {
  /** 64 lower-case hex digits. */
  readonly hex: string;
  readonly agentId: string;
  readonly object: KeyObject;
}

/** Reads hex as Python's `bytes.fromhex` does. `Buffer.from` would drop junk and an odd digit silently. */
export function readHex(text: unknown, length?: number): Buffer | undefined {
  if (typeof text !== "string" || !HEX_PAIRS.test(text)) return undefined;
  const bytes = Buffer.from(text.replace(/\s/g, ""), "hex");
  return length === undefined || bytes.length === length ? bytes : undefined;
}

export function agentIdOf(publicKey: Buffer): string {
  return `bcn_${hash("sha256", publicKey).slice(0, 12)}`;
}

/** The key that `text` spells, unless it is malformed or a signature by it would prove nothing. */
export function readPublicKey(text: unknown): PublicKey | undefined {
  const bytes = readHex(text, 32);
  if (!bytes || isWeak(bytes)) return undefined;
  const jwk = { kty: "OKP", crv: "Ed25519", x: bytes.toString("base64url") };
  const object = createPublicKey({ key: jwk, format: "jwk" });
  return { hex: bytes.toString("hex"), agentId: agentIdOf(bytes), object };
}

function isWeak(key: Buffer): boolean {
  const y = BigInt.asUintN(255, BigInt(`0x${Buffer.from(key).reverse().toString("hex")}`));
  return y >= FIELD_PRIME || SMALL_ORDER_Y.includes(y);
}
