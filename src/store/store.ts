import type { RequestStore } from "./requests.js";

/** At most `limit` events in any `windowMs`, both ends included. Limits with one key count the same events. */
export interface Limit {
  readonly key: string;
  readonly limit: number;
  readonly windowMs: number;
}

/** The first event over the limit is "crossed", and the ones that follow it are "over". Such a run is an episode. */
export type Count = "within" | "crossed" | "over";

/** What a call must use up before it may run. */
export interface AdmissionNeeds {
  /** Each list needs a live grant, from the first of its keys that has one. One grant may serve several. */
  readonly grants: readonly (readonly string[])[];
  readonly budget?: Limit;
  /** Answer as usual, and use nothing up. */
  readonly dryRun?: boolean;
}

export type Admission = "admitted" | "ungranted" | "over_budget";

/** Times here are whole seconds, as in an envelope. */
export interface NonceClaim {
  /** Each scope has its own nonces, capacity and high-water mark. */
  readonly scope: string;
  /** The sender's whole public key. */
  readonly sender: string;
  readonly nonce: string;
  readonly ts: number;
  /** Any `ts` below this is stale, and its nonce may be forgotten. */
  readonly staleBefore: number;
  readonly maxNonces: number;
  readonly maxPerSender?: number;
}

export type ClaimResult =
  | { readonly outcome: "claimed" | "replay" | "stale" }
  /** `retryAfter` is the seconds until the scope's oldest nonce is forgotten. */
  | { readonly outcome: "full"; readonly retryAfter: number };

/**
 * State that enforcers and guards share. Each operation is atomic, is as durable as the store by the
 * time it resolves, and rejects when the store cannot answer. Keys are any text. The caller owns the
 * clock: `now` and `expiresAt` are milliseconds.
 *
 * @example
 * const store: Store = url ? await openRedisStore(url) : createMemoryStore();
 */
export interface Store {
  /** Records an event, even one over the limit. */
  count(limit: Limit, now: number): Promise<Count>;
  /** Forgets the events counted under a key. */
  reset(key: string): Promise<void>;
  /** Adds one grant, good for one `admit` up to and including `expiresAt`. */
  grant(key: string, expiresAt: number, now: number): Promise<void>;
  /** Takes all the grants and one place in the budget, or nothing. */
  admit(needs: AdmissionNeeds, now: number): Promise<Admission>;
  /** Claims (sender, nonce) once. A `ts` no newer than a forgotten nonce's is stale, whatever the clock says. */
  claim(claim: NonceClaim): Promise<ClaimResult>;
  /** Approval requests. Without this, a held call is pending and nobody is asked. */
  readonly requests?: RequestStore;
  close(): Promise<void>;
}
