export { openLmdbStore } from "./lmdb.js";
export { createMemoryStore } from "./memory.js";
export { openRedisStore } from "./redis.js";
export type { Store } from "./store.js";
