import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { call, setUp } from "./support.js";

const SDK = "OpenAI Agents";
const PENDING = expect.stringContaining("requires human approval");

test("alwaysApprove answers its own call, and no other held one, beside it or later", async () => {
  const { sdk, tools, ran } = await setUp(SDK);
  const { saved } = await sdk.start(tools, [call("refund", 250, "a"), call("refund", 300, "b")]);
  const then = [call("refund", 250, "c"), call("refund", 5, "d")];
  const { told } = await sdk.resume(tools, saved, true, { alwaysApprove: true, then });
  expect(told).toEqual(["done", PENDING, PENDING, "done"]);
  expect(ran).toEqual(["refund 250", "refund 5"]);
});

test("reaching invoke is no yes", async () => {
  const { sdk, tools, ran } = await setUp(SDK);
  await sdk.start(tools, [call("refund", 250)]);
  const refund = tools.find(({ name }) => name === "refund");
  const details = { toolCall: { callId: "call-1" } };
  expect([await refund.invoke(new sdk.agents.RunContext(), '{"amount":250}', details), ran]).toEqual([
    PENDING,
    [],
  ]);
});

test("the user can come from the run's context", async () => {
  const { sdk, tools, requests } = await setUp(SDK, { user: ({ id }) => id });
  await sdk.start(tools, [call("refund", 250)], { context: { id: "ann" } });
  expect(requests).toMatchObject([{ user: "ann" }]);
});

test("arguments that a schema changes are checked again as they will run", async () => {
  const errorFunction = vi.fn();
  const inCents = {
    schema: z.object({ amount: z.number().overwrite((amount) => amount * 100) }),
    errorFunction,
  };
  const needsApproval = async (_, { amount }) => amount === 700;
  const { sdk, tools, ran, enforcer } = await setUp(SDK, {
    user: "ann",
    enforcer: { auditArgs: true },
    changes: { refund: inCents, lookUp: { ...inCents, needsApproval } },
  });
  const calls = [
    call("refund", 1, "a"),
    call("refund", 2, "b"),
    call("refund", 90, "c"),
    call("lookUp", 7, "d"),
  ];
  const needsOne = expect.stringContaining("ones that need an approval");
  expect((await sdk.start(tools, calls)).told).toEqual([
    "done",
    needsOne,
    expect.stringContaining("5000"),
    needsOne,
  ]);
  expect([ran, errorFunction.mock.calls]).toEqual([["refund 100"], []]);
  const denials = enforcer.getAuditLog().filter(({ decision }) => decision === "DENIED");
  expect(
    denials.map(({ user, tool, args, code }) => `${user} ${tool} ${args.amount} ${code}`).sort(),
  ).toEqual([
    "ann lookUp 700 APPROVAL_REFUSED",
    "ann refund 200 APPROVAL_REFUSED",
    "ann refund 9000 CONSTRAINT_BROKEN",
  ]);
});

test("a yes runs a call whose schema only tidies its arguments", async () => {
  const schema = z.object({ amount: z.number().overwrite(Math.round) });
  const { sdk, tools, ran } = await setUp(SDK, { changes: { refund: { schema } } });
  await sdk.resume(tools, (await sdk.start(tools, [call("refund", 250.2)])).saved, true);
  expect(ran).toEqual(["refund 250"]);
});

test("a tool with an output schema shapes a denial with its errorFunction", async () => {
  const erase = {
    outputSchema: z.object({ why: z.string() }),
    errorFunction: (_, { code }) => ({ why: code }),
  };
  const { sdk, tools } = await setUp(SDK, { changes: { erase } });
  expect((await sdk.start(tools, [call("erase", 1)])).told).toEqual(['{"why":"REFUSED_TOOL"}']);
});

test("JSON that does not parse asks nobody, for a tool that is never held", async () => {
  const { sdk, tools, ran } = await setUp(SDK);
  const { asked, told } = await sdk.start(tools, [{ id: "a", name: "lookUp", args: "{" }]);
  expect([asked, told, ran]).toEqual([[], [expect.stringContaining("valid JSON")], []]);
});

test("a yes reaches a tool in a namespace", async () => {
  const { sdk, enforcer, bare, ran } = await setUp(SDK);
  const inside = (name) => sdk.agents.toolNamespace({ name, description: name, tools: bare });
  const tools = sdk.guardTools(enforcer, inside("shop"));
  const { saved } = await sdk.start(tools, [{ ...call("refund", 250), namespace: "shop" }]);
  await sdk.resume(tools, saved, true);
  expect(ran).toEqual(["refund 250"]);
  expect(() => sdk.guardTools(enforcer, [...inside("shop"), ...inside("bank")])).toThrow("name of two tools");
});

test("set-up fails for a hosted tool, and for one that is not a function", async () => {
  const { sdk, enforcer } = await setUp(SDK);
  const { webSearchTool, shellTool } = sdk.agents;
  expect(() => sdk.guardTools(enforcer, [webSearchTool()])).toThrow(
    /cannot be gated: "web_search" is hosted/,
  );
  expect(() => sdk.guardTools(enforcer, [shellTool({ shell: {} })])).toThrow("not a function tool");
});

test("an MCP server's tools are gated once they are listed", async () => {
  const { sdk, enforcer } = await setUp(SDK);
  const callTool = vi.fn(async () => [{ type: "text", text: "done" }]);
  const inputSchema = { type: "object", properties: { amount: { type: "number" } } };
  const server = { name: "shop", listTools: async () => [{ name: "refund", inputSchema }], callTool };
  const tools = sdk.guardTools(enforcer, await sdk.agents.getAllMcpTools([server]));
  const { saved } = await sdk.start(tools, [call("refund", 250)]);
  expect(callTool).not.toHaveBeenCalled();
  await sdk.resume(tools, saved, true);
  expect(callTool.mock.calls.map(([name, args]) => [name, args])).toEqual([["refund", { amount: 250 }]]);
});

test.for(["handoff", "tool"])("a guarded agent stays guarded as another's %s", async (role) => {
  const { sdk, enforcer, tools, ran } = await setUp(SDK);
  const { Agent, run, RunState } = sdk.agents;
  const modelFor = (name, args) =>
    new ScriptedModel([[functionCall(name, args, { callId: name })], [assistantMessage("Done")]]);
  const inner = new Agent({ name: "inner", model: modelFor("refund", { amount: 250 }), tools });
  const outer = new Agent({
    name: "outer",
    ...(role === "handoff"
      ? { model: modelFor("transfer_to_inner", {}), handoffs: [inner] }
      : { model: modelFor("inner", { input: "Help" }), tools: sdk.guardTools(enforcer, [inner.asTool({})]) }),
  });
  const state = await RunState.fromString(outer, (await run(outer, "Help")).state.toString());
  expect(ran).toEqual([]);
  state.approve(state.getInterruptions()[0]);
  await run(outer, state);
  expect(ran).toEqual(["refund 250"]);
});
