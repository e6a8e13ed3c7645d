import { setImmediate as nextTurn } from "node:timers/promises";
import { runInNewContext } from "node:vm";
import { generateText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agent } from "./agent.js";
import { billing } from "./billing.js";

async function all(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

describe("a gated async generator", () => {
  async function* count({ upTo }) {
    for (let step = 1; step <= upTo; step++) yield step;
  }

  test.each([
    ["a function", count],
    ["a bound function", count.bind(undefined)],
    ["a function from another realm", runInNewContext(`(${count})`)],
  ])("streams, and can still be awaited: %s", async (_, fn) => {
    const { enforcer } = agent();
    const gated = enforcer.gate("comment", "side_effect", fn);
    expect(await all(gated({ upTo: 2 }))).toEqual([1, 2]);
    expect(await (await gated({ upTo: 2 })).next()).toEqual({ value: 1, done: false });
    expect(enforcer.getAuditLog()).toHaveLength(2);
  });

  test("that is denied throws to its reader, however late, and to whoever awaits it", async () => {
    const gated = agent().enforcer.gate("merge", "side_effect", count);
    const stream = gated({ upTo: 2 });
    await nextTurn();
    await expect(all(stream)).rejects.toThrow("requires human approval");
    await expect(gated({ upTo: 2 })).rejects.toThrow("requires human approval");
  });

  test("runs as a tool of the AI SDK, and an ordinary function does not look like a stream", async () => {
    const { enforcer } = agent();
    const inputSchema = z.object({ upTo: z.number() });
    const tools = {
      count: tool({ inputSchema, execute: enforcer.gate("comment", "side_effect", count) }),
      list: tool({ inputSchema, execute: enforcer.gate("comment", "side_effect", ({ upTo }) => [upTo]) }),
    };
    const content = Object.keys(tools).map((toolName) => ({
      type: "tool-call",
      toolCallId: toolName,
      toolName,
      input: '{"upTo":3}',
    }));
    const usage = { inputTokens: {}, outputTokens: {} };
    const doGenerate = { content, finishReason: { unified: "tool-calls" }, usage, warnings: [] };
    const { toolResults } = await generateText({
      model: new MockLanguageModelV3({ doGenerate }),
      tools,
      prompt: "Count",
    });
    expect(toolResults.map(({ output }) => output)).toEqual([3, [3]]);
  });
});

describe("arguments made in another realm, as under Jest", () => {
  const SOURCE = "({ amount: 40, total: 40, to: { tags: ['a'] }, at: new Date(0), key: new Uint8Array(2) })";

  test("waive an approval as any others do", async () => {
    expect(await agent().ask("pay", runInNewContext(SOURCE))).toBe("ALLOWED");
    expect(await billing().call("pay", runInNewContext(SOURCE))).toBe("ran");
  });

  test("match a grant and a request that were made here", async () => {
    const { enforcer, ask } = agent();
    await enforcer.approve("merge", { args: structuredClone(runInNewContext(SOURCE)) });
    expect(await ask("merge", runInNewContext(SOURCE))).toBe("ALLOWED");

    const { hold, approve, call } = billing();
    await approve(await hold("refund", { to: ["a"], at: new Date(0) }));
    expect(await call("refund", runInNewContext("({ to: ['a'], at: new Date(0) })"))).toBe("ran");
  });
});
