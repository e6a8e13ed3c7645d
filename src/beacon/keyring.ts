import { quote } from "../base/text/escape.js";
import { isEmpty } from "../signing/fields.js";
import type { JsonObject } from "../signing/json-reader.js";
import { type PublicKey, readPublicKey } from "../signing/keys.js";
import type { TrustedKeys } from "./trust.js";

export const MAX_LEARNED_KEYS = 1024;

/** The keys that a guard was given, and those it has met most recently. */
export class Keyring {
  private readonly given = new Map<string, PublicKey>();
  private readonly learned = new Map<string, PublicKey>();

  constructor(knownKeys: Readonly<Record<string, string>>) {
    for (const [agentId, hex] of Object.entries(knownKeys)) {
      const key = readPublicKey(hex);
      if (key?.agentId !== agentId) throw new Error(`knownKeys: ${quote(agentId)} is not the id of its key`);
      this.given.set(agentId, key);
    }
  }

  /** The key to check an envelope's signature with, or the reason that there is none. */
  keyFor(
    envelope: JsonObject,
    trust?: TrustedKeys,
  ): PublicKey | "signature_invalid" | "signature_unverifiable" {
    const { agent_id: id, pubkey } = envelope;
    const known =
      typeof id === "string" ? (this.given.get(id) ?? trust?.keyOf(id) ?? this.learned.get(id)) : undefined;
    if (isEmpty(pubkey)) return known ?? "signature_unverifiable";
    const key = known?.hex === pubkey ? known : readPublicKey(pubkey);
    if (!key || (!isEmpty(id) && id !== key.agentId)) return "signature_invalid";
    // An id has only 48 bits, so an attacker could make another key with the id of a known one.
    return (this.given.get(key.agentId) ?? key).hex === key.hex ? key : "signature_invalid";
  }

  /** Remembers a key whose signature has verified. It never replaces another key with the same id. */
  learn(key: PublicKey): void {
    const kept = this.learned.get(key.agentId) ?? key;
    this.learned.delete(key.agentId);
    this.learned.set(key.agentId, kept);
    if (this.learned.size <= MAX_LEARNED_KEYS) return;
    const [leastRecent = ""] = this.learned.keys();
    this.learned.delete(leastRecent);
  }
}
