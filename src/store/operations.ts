// The store's operations, written once for every place that can run a function as a transaction.
// redis-scripts.ts says the same in Lua, and one test suite holds the two together.
import { digest, DIGEST_LENGTH } from "./format.js";
import type { Admission, ClaimResult, Count, Demand, Limit, NonceClaim, Store } from "./store.js";

export interface Entry {
  readonly at: number;
  readonly value: string;
}

/** Named numbers, and named queues that give up their earliest entry first. An empty queue takes no space. */
export interface Tables {
  get(key: string): number | undefined;
  set(key: string, value: number): void;
  delete(key: string): void;
  size(queue: string): number;
  first(queue: string): Entry | undefined;
  push(queue: string, entry: Entry): void;
  shift(queue: string): void;
}

export type Transact = <Result>(work: (tables: Tables) => Result) => Promise<Result>;

export function storeOver(transact: Transact, close: () => Promise<void>): Store {
  return {
    count: (limit, now) => transact((tables) => count(tables, limit, now)),
    reset: (key) => transact((tables) => reset(tables, key)),
    grant: (key, expiresAt, now) => transact((tables) => grant(tables, key, expiresAt, now)),
    admit: (demand, now) => transact((tables) => admit(tables, demand, now)),
    claim: (nonce) => transact((tables) => claim(tables, nonce)),
    close,
  };
}

/** Every grant by its expiry, so that one which nobody asks for is still removed. */
const EXPIRIES = "expiries";

/** Drops the entries before a time, and says how many are left. */
function expire(tables: Tables, queue: string, before: number, dropped?: (entry: Entry) => void): number {
  for (let entry = tables.first(queue); entry && entry.at < before; entry = tables.first(queue)) {
    tables.shift(queue);
    dropped?.(entry);
  }
  return tables.size(queue);
}

function count(tables: Tables, { key, limit, windowMs }: Limit, now: number): Count {
  const [events, episode] = [`events:${key}`, `episode:${key}`];
  const over = expire(tables, events, now - windowMs) >= limit;
  tables.push(events, { at: now, value: "" });
  // Only the latest `limit` events can decide an answer, so a flood takes no more space.
  while (tables.size(events) > limit) tables.shift(events);
  const wasOver = tables.get(episode) !== undefined;
  if (over === wasOver) return over ? "over" : "within";
  if (over) tables.set(episode, 1);
  else tables.delete(episode);
  return over ? "crossed" : "within";
}

function reset(tables: Tables, key: string): void {
  expire(tables, `events:${key}`, Infinity);
  tables.delete(`episode:${key}`);
}

function grant(tables: Tables, key: string, expiresAt: number, now: number): void {
  expire(tables, EXPIRIES, now, ({ value }) => expire(tables, value, now));
  tables.push(`grants:${key}`, { at: expiresAt, value: "" });
  tables.push(EXPIRIES, { at: expiresAt, value: `grants:${key}` });
}

function admit(tables: Tables, { grants, budget, dryRun }: Demand, now: number): Admission {
  const held = grants.map((keys) => keys.find((key) => expire(tables, `grants:${key}`, now) > 0));
  const missing = held.flatMap((key, index) => (key === undefined ? index : []));
  if (missing.length > 0) return { outcome: "ungranted", missing };
  if (budget && expire(tables, `events:${budget.key}`, now - budget.windowMs) >= budget.limit) {
    return { outcome: "over_budget" };
  }
  if (!dryRun) {
    for (const key of new Set(held)) tables.shift(`grants:${String(key)}`);
    if (budget) tables.push(`events:${budget.key}`, { at: now, value: "" });
  }
  return { outcome: "admitted" };
}

function claim(tables: Tables, request: NonceClaim): ClaimResult {
  const { scope, ts, staleBefore, maxNonces, maxPerSender = Infinity } = request;
  const [nonces, mark] = [`nonces:${scope}`, `forgotten:${scope}`];
  const live = expire(tables, nonces, staleBefore, ({ at, value }) => {
    tables.set(mark, at);
    tables.delete(`nonce:${value}`);
    addToShare(tables, value.slice(0, DIGEST_LENGTH), -1);
  });
  if (ts < staleBefore || ts <= (tables.get(mark) ?? -Infinity)) return { outcome: "stale" };

  const sender = digest(scope, request.sender);
  const pair = sender + digest(request.nonce);
  if (tables.get(`nonce:${pair}`) !== undefined) return { outcome: "replay" };
  if (live >= maxNonces || (tables.get(`share:${sender}`) ?? 0) >= maxPerSender) {
    return { outcome: "full", retryAfter: (tables.first(nonces)?.at ?? staleBefore) - staleBefore + 1 };
  }
  tables.set(`nonce:${pair}`, ts);
  tables.push(nonces, { at: ts, value: pair });
  addToShare(tables, sender, 1);
  return { outcome: "claimed" };
}

function addToShare(tables: Tables, sender: string, change: number): void {
  const share = (tables.get(`share:${sender}`) ?? 0) + change;
  if (share > 0) tables.set(`share:${sender}`, share);
  else tables.delete(`share:${sender}`);
}
