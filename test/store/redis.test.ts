import { createClient } from "@redis/client";
import { describe, expect, onTestFinished, test } from "vitest";
import { openRedisStore } from "../../src/store/index.js";
import { NO_REDIS, startRedis } from "../support/redis.js";
import { closing, outcomeOf } from "./stores.js";

const T = 1_800_000_000;

async function inspect(url) {
  const client = await createClient({ url }).connect();
  onTestFinished(() => client.destroy());
  return client;
}

describe.skipIf(NO_REDIS)("Redis", () => {
  test("every key but the meta hash expires, and expiry does not lose the high-water mark", async () => {
    const { url } = await startRedis();
    const [store, redis] = [await closing(openRedisStore(url)), await inspect(url)];
    const limit = { key: "k", limit: 1, windowMs: 1000 };
    await Promise.all([store.count(limit, 0), store.count(limit, 0), store.grant("g", 10, 0)]);
    await store.admit({ grants: [], budget: { ...limit, key: "b" } }, 0);
    await outcomeOf(store, "n", T);

    const keys = (await redis.keys("*")).filter((key) => key !== "{aclint}:meta");
    expect(keys).toHaveLength(6);
    for (const key of keys) {
      expect(await redis.pTTL(key)).toBeGreaterThan(0);
      await redis.pExpire(key, 0);
    }
    const replica = await closing(openRedisStore(url));
    expect(await outcomeOf(replica, "n", T)).toBe("stale");
    expect(await outcomeOf(replica, "m", T + 1)).toBe("claimed");
  });

  test("a killed server is an error; one that returns empty is used again, and admits no replay", async () => {
    const server = await startRedis();
    const store = await closing(openRedisStore(server.url));
    await outcomeOf(store, "n", T);
    await server.kill();
    await expect(outcomeOf(store, "m", T)).rejects.toThrow("cannot use Redis at 127.0.0.1");
    await expect(outcomeOf(store, "m", T)).rejects.toThrow("ECONNREFUSED");
    await server.start();
    expect(await outcomeOf(store, "n", T)).toBe("stale");
    expect(await outcomeOf(store, "m", T + 1)).toBe("claimed");
  });

  test("a silent server is a time-out, not a hang", async () => {
    const server = await startRedis();
    const store = await closing(openRedisStore(server.url, { timeoutMs: 500 }));
    server.freeze();
    await expect(store.reset("connected")).rejects.toThrow("no answer in 500 ms");
    await expect(store.reset("connecting")).rejects.toThrow("cannot use Redis");
    server.thaw();
    expect(await outcomeOf(store, "n", T)).toBe("claimed");
  });

  test("a newer format is refused, at opening and while running", async () => {
    const { url } = await startRedis();
    const store = await closing(openRedisStore(url));
    await (await inspect(url)).hSet("{aclint}:meta", "format", 2);
    await expect(store.reset("k")).rejects.toThrow('format "2"');
    await expect(openRedisStore(url)).rejects.toThrow("upgrade aclint");
  });

  test("errors never show the password", async () => {
    const { url } = await startRedis(["--requirepass", "right"]);
    await closing(openRedisStore(url.replace("//", "//:right@")));
    for (const wrong of [url.replace("//", "//:hunter2@"), "hunter2@127.0.0.1"]) {
      await expect(openRedisStore(wrong)).rejects.toThrow(/^(?!.*hunter2).*Redis/);
    }
  });
});
