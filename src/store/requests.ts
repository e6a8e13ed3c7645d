import type { Admission, Limit } from "./store.js";

/** An approval request, as a store holds it. The store does not read `text`. */
export interface RequestRecord {
  /** The same call always has the same key. */
  readonly key: string;
  /** Whose cap the record counts against. */
  readonly owner: string;
  /** The last millisecond at which the record exists. */
  readonly expiresAt: number;
  /** Different after every write, so that a writer can tell whether what it read is still there. */
  readonly revision: string;
  readonly text: string;
}

/** Approval requests. As in the rest of a store, each operation is atomic and durable. */
export interface RequestStore {
  get(key: string, now: number): Promise<RequestRecord | undefined>;
  /** The keys of every owner's records. */
  keys(now: number): Promise<string[]>;
  /** Adds a record, unless its key is taken or its owner has `max` records. Nothing is evicted. */
  add(record: RequestRecord, max: number, now: number): Promise<"added" | "exists" | "full">;
  /** Changes a record's text. It returns false if the record is gone, or has changed since it was read. */
  replace(read: RequestRecord, next: Pick<RequestRecord, "revision" | "text">, now: number): Promise<boolean>;
  /** Removes a record and takes a place in the budget, or does neither. A gone or changed record is "ungranted". */
  take(read: RequestRecord, budget: Limit | undefined, now: number): Promise<Admission>;
}
