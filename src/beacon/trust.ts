import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isDay } from "../base/text/calendar.js";
import { quote } from "../base/text/escape.js";
import { listed, reasonOf } from "../base/text/phrases.js";
import { isObject, type JsonObject } from "../signing/json-reader.js";
import { type PublicKey, readPublicKey } from "../signing/keys.js";
import { parseVersionedFile } from "./versioned-file.js";

/**
 * The keys to accept, as a trust file lists them.
 *
 * @example
 * const trust: TrustList = { allowed: [{ pubkey: alice.publicKey, expires: "2027-01-31" }], revoked: [oldKey] };
 */
export interface TrustList {
  readonly allowed: readonly TrustEntry[];
  readonly revoked?: readonly TrustEntry[];
}

/** A public key in hex, alone or with a name for people and an expiry such as 2027-01-31T00:00:00Z. */
export type TrustEntry =
  string | { readonly pubkey: string; readonly name?: string; readonly expires?: string };

export interface TrustedKeys {
  /** An allowed or revoked key, for an envelope that does not carry its own. */
  keyOf(agentId: string): PublicKey | undefined;
  rejectionOf(key: PublicKey, now: number): "key_revoked" | "key_untrusted" | undefined;
}

const INSTANT = /^(\d{4}-\d\d-\d\d)(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/i;

/** Returns a function that gives the current keys. A file is read every time, so that a revocation holds from the next message. */
export function trustSource(source: string | TrustList | undefined): () => TrustedKeys {
  if (source === undefined) throw new TypeError("trust must be the path of a trust file, or a list of keys");
  if (typeof source !== "string") {
    const trust = parseTrust(source);
    return () => trust;
  }
  const path = resolve(source);
  let last: { text: string; trust: TrustedKeys } | undefined;
  function current() {
    try {
      const text = readFileSync(path, "utf8");
      if (text !== last?.text) last = { text, trust: parseTrust(parseVersionedFile(text)) };
      return last.trust;
    } catch (cause) {
      throw new Error(`cannot use the trust file ${path}: ${reasonOf(cause)}`, { cause });
    }
  }
  current();
  return current;
}

function parseTrust(data: unknown): TrustedKeys {
  const { allowed, revoked = [] } = fieldsOf(data, "the trust list", ["version", "allowed", "revoked"]);
  const allowances = entriesOf(allowed, "allowed", ["pubkey", "name", "expires"]);
  const revocations = entriesOf(revoked, "revoked", ["pubkey", "name"]);
  const keys = new Map([...revocations, ...allowances].map(({ key }) => [key.agentId, key]));
  const revokedKeys = new Set(revocations.map(({ key }) => key.hex));
  const expiries = new Map<string, number>();
  for (const { key, expires } of allowances) {
    if (expiries.has(key.hex)) throw new Error(`"allowed" lists the key of ${key.agentId} twice`);
    expiries.set(key.hex, expires);
  }
  return {
    keyOf: (agentId) => keys.get(agentId),
    rejectionOf({ hex }, now) {
      if (revokedKeys.has(hex)) return "key_revoked";
      return now < (expiries.get(hex) ?? -Infinity) ? undefined : "key_untrusted";
    },
  };
}

function entriesOf(list: unknown, name: string, fields: readonly string[]) {
  if (!Array.isArray(list)) throw new Error(`"${name}" must be a list of keys`);
  return list.map((entry: unknown, index) => {
    const place = `${name}[${index}]`;
    const { pubkey, expires } = fieldsOf(
      typeof entry === "string" ? { pubkey: entry } : entry,
      place,
      fields,
    );
    const key = readPublicKey(pubkey);
    if (!key) throw new Error(`${place} needs a whole Ed25519 public key, of 64 hex digits`);
    return { key, expires: expires === undefined ? Infinity : instantOf(expires, place) };
  });
}

/** A misspelt "expires" or "revoked" would trust more than was meant, so an unknown key is an error. */
function fieldsOf(value: unknown, place: string, names: readonly string[]): JsonObject {
  if (!isObject(value)) throw new Error(`${place} must be an object`);
  const unknown = Object.keys(value).find((key) => !names.includes(key));
  if (unknown === undefined) return value;
  throw new Error(
    `${place} has the unknown key ${quote(unknown)}; it takes ${listed(names.map(quote), "and")}`,
  );
}

function instantOf(text: unknown, place: string): number {
  const [instant = "", day = ""] = (typeof text === "string" && INSTANT.exec(text)) || [];
  const time = Date.parse(instant);
  if (!Number.isNaN(time) && isDay(day)) return time;
  throw new Error(`${place}.expires must be a date, or a time with its zone such as 2027-01-31T00:00:00Z`);
}
