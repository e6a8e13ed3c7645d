import { onTestFinished } from "vitest";
import { createMemoryStore, openLmdbStore, openRedisStore } from "../../src/store/index.js";
import { project } from "../support/project.js";
import { NO_REDIS, startRedis } from "../support/redis.js";

export async function closing(opening) {
  const store = await opening;
  onTestFinished(() => store.close());
  return store;
}

export const STORES = [
  { name: "memory", open: () => closing(createMemoryStore()) },
  { name: "LMDB", open: () => closing(openLmdbStore(project())) },
  { name: "Redis", open: async () => closing(openRedisStore((await startRedis()).url)), skip: NO_REDIS },
];

/** A claim as a guard makes it, with its clock at `now` seconds. */
export const claimOf = (nonce, ts, { now = ts, ...rest } = {}) => ({
  scope: "inbox",
  sender: "alice",
  nonce,
  ts,
  staleBefore: now - 900,
  maxNonces: 50_000,
  ...rest,
});

export const outcomeOf = async (store, ...claim) => (await store.claim(claimOf(...claim))).outcome;
