import { Agent, RunContext } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { ContractEnforcer, createMemoryStore, openLmdbStore } from "aclint/runtime";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { closing } from "../store/stores.js";
import { aclint, project, ROOT } from "../support/project.js";
import { CONTRACT, SDKS } from "./sdks.js";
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
  expect([await refund.invoke(new RunContext(), '{"amount":250}', details), ran]).toEqual([PENDING, []]);
});

test("the user can come from the run's context", async () => {
  const { sdk, tools, requests } = await setUp(SDK, { user: ({ id }) => id });
  await sdk.start(tools, [call("refund", 250)], { context: { id: "ann" } });
  expect(requests).toMatchObject([{ user: "ann" }]);
});

test("arguments that a schema changes are judged as they will run, and shown as the model wrote them", async () => {
  const errorFunction = vi.fn();
  const schema = z.object({ amount: z.number().overwrite((amount) => amount * 100) });
  const { sdk, tools, ran, requests, enforcer } = await setUp(SDK, {
    enforcer: { auditArgs: true },
    changes: { refund: { schema, errorFunction } },
  });
  const { asked } = await sdk.start(tools, [
    call("refund", 1, "a"),
    call("refund", 2, "b"),
    call("refund", 90, "c"),
  ]);
  expect([asked, ran, errorFunction.mock.calls]).toEqual([["b"], ["refund 100"], []]);
  expect(requests).toMatchObject([{ args: { amount: 2 } }]);
  const log = enforcer.getAuditLog().map(({ args, decision }) => `${args.amount} ${decision}`);
  expect(log.sort()).toEqual(["100 ALLOWED", "200 PENDING", "9000 DENIED"]);
});

test("a call runs with the arguments that it is invoked with, and not those that were asked about", async () => {
  const { tools, ran } = await setUp(SDK);
  const [refund, context] = [tools.find(({ name }) => name === "refund"), new RunContext()];
  await refund.needsApproval(context, { amount: 5 }, "a");
  expect(await refund.invoke(context, '{"amount":250}', { toolCall: { callId: "a" } })).toEqual(PENDING);
  expect(ran).toEqual([]);
});

describe("a saved inner run", () => {
  const resume = (tool, callId, input = '{"input":"Help"}') =>
    tool.invoke(new RunContext(), input, { toolCall: { callId }, resumeState: "{}" });

  /** Runs `close`, an agent that the lead must approve, up to a question inside it. */
  async function paused(options, approve = (enforcer, id) => enforcer.answerRequest(id, { approved: true })) {
    const stage = await setUp(SDK, { enforcer: options, changes: { lookUp: { needsApproval: true } } });
    const { sdk, enforcer, tools, requests } = stage;
    const turns = [[functionCall("lookUp", { amount: 1 }, { callId: "in" })], [assistantMessage("Closed")]];
    const agent = new Agent({ name: "close", model: new ScriptedModel(turns), tools });
    const outer = sdk.guardTools(enforcer, [agent.asTool({})]);
    const start = () => sdk.start(outer, [{ id: "a", name: "close", args: { input: "Help" } }]);
    await start();
    await approve(enforcer, requests[0].id);
    const { asked, saved } = await start();
    expect(asked).toEqual(["in"]);
    return { ...stage, close: outer[0], goOn: async () => (await sdk.resume(outer, saved, true)).told };
  }

  test("goes on with the approval that it started with, and opens no request", async () => {
    const { goOn, ran, requests } = await paused();
    expect([await goOn(), ran, requests.length]).toEqual([["Closed"], ["lookUp 1"], 1]);
  });

  test("can be replayed, since the SDK hides whether it has ended, but each call inside is decided again", async () => {
    const { goOn, ran, enforcer } = await paused();
    const before = enforcer.getAuditLog().length;
    await goOn();
    await goOn();
    expect(ran).toEqual(["lookUp 1", "lookUp 1"]);
    const logged = enforcer.getAuditLog().slice(before);
    expect([...new Set(logged.map(({ tool }) => tool))]).toEqual(["lookUp"]);
  });

  test("stands for no other call, and for no call that never started", async () => {
    const { sdk, enforcer, tools, close } = await paused();
    const [erase] = sdk.guardTools(enforcer, [new Agent({ name: "erase" }).asTool({})]);
    const refund = tools.find(({ name }) => name === "refund");
    expect(await resume(close, "b")).toEqual(PENDING);
    expect(await resume(close, "a", '{"input":"Close all"}')).toEqual(PENDING);
    expect(await resume(refund, "a", '{"amount":250}')).toEqual(PENDING);
    expect(await resume(erase, "a")).toContain("refused by the contract");
  });

  test("is a new call once a request would have expired", async () => {
    let now = 0;
    const { goOn, ran } = await paused({ now: () => now, requestTtlMs: 1000 });
    now = 1001;
    expect([await goOn(), ran]).toEqual([[PENDING], []]);
  });

  test("needs a new signature if the enforcer has approvers", async () => {
    const env = { ACLINT_HOME: project() };
    const { pubkey } = JSON.parse(aclint(["identity", "new", "--format", "json"], { env }).stdout);
    const store = await closing(openLmdbStore(join(env.ACLINT_HOME, "state")));
    const sign = (_, id) => aclint(["approvals", "approve", id], { env });
    const { goOn, ran } = await paused({ store, approvers: { lead: pubkey }, onWarning() {} }, sign);
    expect([await goOn(), ran]).toEqual([[PENDING], []]);
  });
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

test("set-up fails for a tool whose parser is hidden, and for a name that fits two rows", async () => {
  const { sdk, enforcer, bare } = await setUp(SDK);
  const wrapped = { ...bare[0], invoke: (...parameters) => bare[0].invoke(...parameters) };
  expect(() => sdk.guardTools(enforcer, [wrapped])).toThrow("its arguments cannot be read");
  const tools = { "get-sum": false, get_sum: "orders:read" };
  const twice = ContractEnforcer.from({ ...CONTRACT, "x-aclint": { tools } }, { store: createMemoryStore() });
  expect(() => sdk.guardTools(twice, sdk.tools([{ name: "get-sum", execute() {} }]))).toThrow(
    'one of "get-sum" and "get_sum"',
  );
});

test("a contract drafted from an MCP server's list guards that server's tools", async () => {
  const sdk = await SDKS[SDK]();
  const args = [join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js")];
  const cwd = project({ "tools.json": aclint(["mcp", "list", "--", process.execPath, ...args]).stdout });
  expect(aclint(["init", "contract.yaml", "--from", "tools.json"], { cwd }).status).toBe(0);
  const enforcer = await ContractEnforcer.load(join(cwd, "contract.yaml"), {
    mode: "draft",
    store: createMemoryStore(),
  });
  const server = new sdk.agents.MCPServerStdio({ command: process.execPath, args });
  await server.connect();
  onTestFinished(() => server.close());

  const plain = await sdk.agents.getAllMcpTools([server]);
  const guarded = sdk.guardTools(enforcer, plain);
  const sum = async (tools) =>
    (await sdk.start(tools, [{ id: "a", name: "get_sum", args: { a: 2, b: 3 } }])).result.history;
  expect(await sum(guarded)).toEqual(await sum(plain));
  expect(JSON.stringify(await sum(guarded))).toContain("The sum of 2 and 3 is 5");
  expect(enforcer.getAuditLog()[0]).toMatchObject({ tool: "get-sum", decision: "ALLOWED" });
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
  const { run, RunState } = sdk.agents;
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
