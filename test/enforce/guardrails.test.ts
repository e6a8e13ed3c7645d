import { appendFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createMemoryStore, openRedisStore } from "../../src/enforce/index.js";
import { closing } from "../store/stores.js";
import { NO_REDIS, startRedis } from "../support/redis.js";
import { agent, budgetOf, contractFile, fileAgent, rateOf, START, times } from "./agent.js";

test("the rate limit counts every attempt of the last 60 s, boundary included", async () => {
  const { enforcer, ask, read, clock } = agent({ version: 1.1, ...rateOf(3) });
  expect([await ask("delete"), await ask("merge"), await read()]).toEqual(["DENIED", "PENDING", "ALLOWED"]);
  clock.now = START + 60_000;
  await expect(enforcer.enforce("comment", "side_effect")).rejects.toMatchObject({
    name: "GuardrailViolationError",
    message: `Guardrail 'rate_limit' denied action "comment": more than 3 calls in 60 s`,
  });
  clock.now++;
  expect(await times(3, read)).toEqual(["ALLOWED", "ALLOWED", "DENIED"]);
});

test("the budget counts admitted side effects only, in a sliding window", async () => {
  const { ask, read, clock } = agent(budgetOf(2));
  await Promise.all([ask("delete"), ask("merge"), read(), ask("comment")]);
  clock.now = START + 3_600_000;
  expect([await ask("comment"), await ask("comment"), await read()]).toEqual([
    "ALLOWED",
    "DENIED",
    "ALLOWED",
  ]);
  clock.now++;
  expect(await times(2, () => ask("comment"))).toEqual(["ALLOWED", "DENIED"]);
});

test.each([
  ["budget", budgetOf(1, "60s")],
  ["rate limit", rateOf(1)],
])("a call over the %s is held first, and when denied keeps its grant", async (_, guardrails) => {
  const { enforcer, ask, clock } = agent(guardrails);
  await ask("comment");
  expect(await ask("merge")).toBe("PENDING");
  await enforcer.approve("merge");
  expect(await ask("merge")).toBe("DENIED");
  clock.now += 60_001;
  expect(await ask("merge")).toBe("ALLOWED");
});

test("a budget outlasts an edit to the contract, and is not shared with another agent", async () => {
  const [store, file] = [createMemoryStore(), contractFile(budgetOf(1))];
  expect(await (await fileAgent(file, { store })).ask("comment")).toBe("ALLOWED");
  appendFileSync(file, "# a comment\n");
  expect(await (await fileAgent(file, { store })).ask("comment")).toBe("DENIED");
  expect(await agent({ ...budgetOf(1), system: { name: "other" } }, { store }).ask("comment")).toBe(
    "ALLOWED",
  );
  expect(await agent(budgetOf(1), { store, stateKey: "tenant" }).ask("comment")).toBe("ALLOWED");
});

describe.skipIf(NO_REDIS)("when Redis fails mid-run", () => {
  async function onRedis(guardrails) {
    const server = await startRedis();
    const store = await closing(openRedisStore(server.url, { timeoutMs: 1000 }));
    return { server, ...agent({ guardrails }, { store }) };
  }

  test.each(["kill", "freeze"])("%s denies and does not hang", async (failure) => {
    const { server, enforcer, ask, warnings } = await onRedis(budgetOf(100).guardrails);
    expect(await ask("comment")).toBe("ALLOWED");
    await server[failure]();
    const calls = Array.from({ length: 5 }, () => enforcer.decide("comment", "side_effect"));
    for (const { error } of await Promise.all(calls))
      expect(error.message).toContain("Guardrail 'fail_closed'");
    expect(warnings).toMatchObject([{ code: "STORE_UNAVAILABLE" }]);
  });

  test("fail_closed: false lifts the limits, but no approval and no declaration", async () => {
    const { server, enforcer, ask, warnings } = await onRedis({
      ...budgetOf(1).guardrails,
      fail_closed: false,
    });
    await enforcer.approve("merge");
    await server.kill();
    expect(await times(2, () => ask("comment"))).toEqual(["ALLOWED", "ALLOWED"]);
    expect([await ask("merge"), await ask("delete")]).toEqual(["DENIED", "DENIED"]);
    await expect(enforcer.approve("merge")).rejects.toThrow("cannot use Redis");
    expect(warnings).toMatchObject([{ code: "STORE_UNAVAILABLE" }]);
    await server.start();
    expect(await times(2, () => ask("comment"))).toEqual(["ALLOWED", "DENIED"]);
  });
});
