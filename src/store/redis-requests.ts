// Approval requests in Redis. A request is a hash. Two sorted sets list the keys by expiry: one for the
// whole store, and one for each owner.
import { randomUUID } from "node:crypto";
import { keyOf, type RunScript, windowArgs, windowKeys } from "./redis-keys.js";
import { script, SLIDING_WINDOW } from "./redis-scripts.js";
import type { Admission, RequestRecord, RequestStore } from "./store.js";

const ALL_REQUESTS = "{aclint}:requests";

/** A script about the request in KEYS[2]. `revision` is false if there is none, or it has expired. */
const requestScript = (body: string) =>
  script(`
local request, all, owned = KEYS[2], KEYS[3], KEYS[4]
local expiresAt = tonumber(redis.call('HGET', request, 'expiresAt'))
if expiresAt and expiresAt < args.now then redis.call('DEL', request) end
local revision = redis.call('HGET', request, 'revision')
${body}`);

const GET = requestScript(`
if not revision then return {'none'} end
return {'found', revision, unpack(redis.call('HMGET', request, 'owner', 'expiresAt', 'text'))}`);

const LIST = script(`
dropBefore(KEYS[2], args.now)
return {'listed', redis.call('ZRANGE', KEYS[2], 0, -1)}`);

const ADD = requestScript(`
if revision then return {'exists'} end
dropBefore(all, args.now)
if dropBefore(owned, args.now) >= args.max then return {'full'} end
redis.call('HSET', request, 'revision', args.revision, 'owner', args.owner, 'expiresAt', args.expiresAt, 'text', args.text)
redis.call('ZADD', all, args.expiresAt, args.key)
redis.call('ZADD', owned, args.expiresAt, args.key)
for _, key in ipairs({request, all, owned}) do extendTtl(key, tonumber(args.expiresAt) - args.now) end
return {'added'}`);

const REPLACE = requestScript(`
if revision ~= args.read then return {'changed'} end
redis.call('HSET', request, 'revision', args.revision, 'text', args.text)
return {'replaced'}`);

const TAKE = requestScript(`${SLIDING_WINDOW}
if revision ~= args.read then return {'ungranted'} end
if KEYS[5] then
  local full, record = slidingWindow(KEYS[5], KEYS[6])
  if full then return {'over_budget'} end
  record()
end
redis.call('DEL', request)
redis.call('ZREM', all, args.key)
redis.call('ZREM', owned, args.key)
return {'admitted'}`);

// Text is sent as JSON inside the JSON, because Lua's decoder refuses a lone surrogate.
const wrap = (text: string) => JSON.stringify(text);
const unwrap = (json: unknown) => JSON.parse(String(json)) as string;

const keysOf = ({ key, owner }: RequestRecord) => [
  keyOf("request", key),
  ALL_REQUESTS,
  keyOf("requests", owner),
];

export function redisRequests(run: RunScript): RequestStore {
  return {
    async get(key, now) {
      const { outcome, details } = await run(GET, [keyOf("request", key)], { now });
      if (outcome === "none") return undefined;
      const [revision, owner, expiresAt, text] = details;
      return {
        key,
        owner: unwrap(owner),
        expiresAt: Number(expiresAt),
        revision: String(revision),
        text: unwrap(text),
      };
    },
    async keys(now) {
      const [keys] = (await run(LIST, [ALL_REQUESTS], { now })).details;
      return (keys as string[]).map(unwrap);
    },
    async add(record, max, now) {
      const { key, owner, expiresAt, revision, text } = record;
      const fields = {
        key: wrap(key),
        owner: wrap(owner),
        expiresAt: String(expiresAt),
        revision,
        text: wrap(text),
      };
      return (await run<"added" | "exists" | "full">(ADD, keysOf(record), { ...fields, max, now })).outcome;
    },
    async replace(read, { revision, text }, now) {
      const args = { read: read.revision, revision, text: wrap(text), now };
      return (await run(REPLACE, keysOf(read), args)).outcome === "replaced";
    },
    async take(read, budget, now) {
      const keys = [...keysOf(read), ...(budget ? windowKeys(budget.key) : [])];
      const args = {
        key: wrap(read.key),
        read: read.revision,
        ...(budget && windowArgs(budget)),
        now,
        id: randomUUID(),
      };
      return (await run<Admission>(TAKE, keys, args)).outcome;
    },
  };
}
