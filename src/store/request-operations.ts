// The operations on approval requests, for the memory store and LMDB. redis-requests.ts says the same in Lua.
import type { Tables, Transact } from "./tables.js";
import type { Admission, AdmissionNeeds, RequestRecord, RequestStore } from "./store.js";

type Admit = (tables: Tables, needs: AdmissionNeeds, now: number) => Admission;

export function createRequestStore(transact: Transact, admit: Admit): RequestStore {
  // Every operation first removes what has expired, so that arguments do not outlive their request.
  const run = <Result>(now: number, work: (tables: Tables) => Result) =>
    transact((tables) => {
      removeExpired(tables, now);
      return work(tables);
    });
  return {
    get: (key, now) => run(now, ({ requests }) => requests.get(key)),
    keys: (now) => run(now, ({ requests }) => [...requests.keys()]),
    add: (record, max, now) => run(now, (tables) => add(tables, record, max)),
    replace: (read, { revision, text }, now) =>
      run(now, (tables) => {
        const stored = unchanged(tables, read);
        if (stored) tables.requests.set(stored.key, { ...stored, revision, text });
        return stored !== undefined;
      }),
    take: (read, budget, now) =>
      run(now, (tables) => {
        const stored = unchanged(tables, read);
        if (!stored) return "ungranted";
        const admission = admit(tables, { grants: [], budget }, now);
        if (admission === "admitted") remove(tables, stored);
        return admission;
      }),
  };
}

function unchanged(tables: Tables, { key, revision }: RequestRecord): RequestRecord | undefined {
  const stored = tables.requests.get(key);
  return stored?.revision === revision ? stored : undefined;
}

function add(tables: Tables, record: RequestRecord, max: number): "added" | "exists" | "full" {
  if (tables.requests.get(record.key)) return "exists";
  const open = tables.get("openRequests", record.owner) ?? 0;
  if (open >= max) return "full";
  tables.requests.set(record.key, record);
  tables.set("openRequests", record.owner, open + 1);
  tables.queue("requestExpiries", "").push({ at: record.expiresAt, value: record.key });
  return "added";
}

function remove(tables: Tables, { key, owner }: RequestRecord): void {
  tables.requests.delete(key);
  const open = (tables.get("openRequests", owner) ?? 0) - 1;
  if (open > 0) tables.set("openRequests", owner, open);
  else tables.delete("openRequests", owner);
}

function removeExpired(tables: Tables, now: number): void {
  const expiries = tables.queue("requestExpiries", "");
  for (let due = expiries.first(); due && due.at < now; due = expiries.first()) {
    expiries.shift();
    // The key may now belong to a later request for the same call.
    const record = tables.requests.get(due.value);
    if (record && record.expiresAt < now) remove(tables, record);
  }
}
