import { randomUUID } from "node:crypto";
import type { Admission, Limit, RequestRecord, RequestStore } from "../../store/store.js";
import {
  decodeRequest,
  encodeRequest,
  idOf,
  keyInId,
  keyOf,
  type StoredRequest,
} from "./approval-request.js";

/** A request as it was read. A write that names it fails if someone else has written since. */
export interface OpenRequest extends StoredRequest {
  readonly id: string;
  readonly record: RequestRecord;
}

/** Every retry means that another writer succeeded, so only a broken store reaches this. */
const MAX_ATTEMPTS = 100;

/** Repeats a read and a conditional write until the write goes through. `attempt` returns "conflict" to retry. */
export async function retrying<Result>(attempt: () => Promise<Result | "conflict">): Promise<Result> {
  for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    const result = await attempt();
    if (result !== "conflict") return result;
  }
  throw new Error("a request changed every time that it was read");
}

/** The requests in a store. The enforcer and `aclint approvals` both use this. */
export class RequestQueue {
  constructor(
    private readonly store: RequestStore,
    private readonly now: () => number,
  ) {}

  keys(): Promise<string[]> {
    return this.store.keys(this.now());
  }

  async byKey(key: string): Promise<OpenRequest | undefined> {
    const record = await this.store.get(key, this.now());
    if (!record) return undefined;
    const request = decodeRequest(record.text);
    // The expiry that counts is the one that is signed.
    if (keyOf(request.content) !== key || Date.parse(request.content.expires) !== record.expiresAt) {
      throw new Error("a stored request has been altered");
    }
    return { ...request, id: idOf(request.content), record };
  }

  async byId(id: string): Promise<OpenRequest | undefined> {
    const request = await this.byKey(keyInId(id));
    return request?.id === id ? request : undefined;
  }

  async add(request: StoredRequest, max: number): Promise<OpenRequest | "exists" | "full"> {
    const { content } = request;
    const record = {
      key: keyOf(content),
      owner: content.stateKey,
      expiresAt: Date.parse(content.expires),
      revision: randomUUID(),
      text: encodeRequest(request),
    };
    const outcome = await this.store.add(record, max, this.now());
    return outcome === "added" ? { ...request, id: idOf(content), record } : outcome;
  }

  async update(
    read: OpenRequest,
    changes: Partial<Omit<StoredRequest, "content">>,
  ): Promise<OpenRequest | "conflict"> {
    const { id, record, ...request } = { ...read, ...changes };
    const next = { revision: randomUUID(), text: encodeRequest(request) };
    if (!(await this.store.replace(record, next, this.now()))) return "conflict";
    return { ...request, id, record: { ...record, ...next } };
  }

  /** Removes the request and takes a place in the budget, or does neither. */
  take({ record }: OpenRequest, budget?: Limit, now = this.now()): Promise<Admission> {
    return this.store.take(record, budget, now);
  }
}
