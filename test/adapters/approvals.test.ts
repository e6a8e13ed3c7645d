import { createIdentity } from "aclint/beacon";
import { ContractEnforcer, createMemoryStore, openLmdbStore } from "aclint/runtime";
import { spawnSync } from "node:child_process";
import { describe, expect, test, vi } from "vitest";
import { closing } from "../store/stores.js";
import { aclint, project, ROOT } from "../support/project.js";
import { CONTRACT } from "./sdks.js";
import { call, sdkNames, setUp } from "./support.js";

async function onDisk(name, options) {
  const folder = project();
  const approvals = (...args) => aclint(["approvals", ...args, "--state", folder, "--format", "json"]);
  const store = await closing(openLmdbStore(folder));
  const waiting = () => JSON.parse(approvals("list").stdout).requests;
  return { ...(await setUp(name, { ...options, enforcer: { store } })), folder, approvals, waiting };
}

describe.for(sdkNames())("%s", (name) => {
  test("an allowed call runs, and is logged once with its user", async () => {
    const { sdk, tools, ran, enforcer } = await setUp(name, { user: "ann" });
    expect(await sdk.start(tools, [call("refund", 50)])).toMatchObject({ asked: [], told: ["done"] });
    expect(ran).toEqual(["refund 50"]);
    expect(enforcer.getAuditLog()).toMatchObject([{ tool: "refund", decision: "ALLOWED", user: "ann" }]);
  });

  test("a denial reaches the model as a sentence, and nobody is asked", async () => {
    const { sdk, tools, ran } = await setUp(name, { changes: { refund: { needsApproval: true } } });
    const { asked, told } = await sdk.start(tools, [
      call("erase", 1, "a"),
      call("lookUp", 13, "b"),
      call("refund", 9000, "c"),
    ]);
    expect([asked, ran]).toEqual([[], []]);
    expect(told).toEqual(
      Array(3).fill(expect.stringMatching(/^(\w+Error: )?The tool did not run: .*user.*\.$/)),
    );
  });

  test("an observing enforcer runs every call, and only a tool's own approval pauses one", async () => {
    const enforcer = { observe: true, onWarning() {} };
    const plain = await setUp(name, { enforcer });
    const calls = [call("erase", 1, "a"), call("refund", 250, "b"), call("refund", 9000, "c")];
    expect((await plain.sdk.start(plain.tools, calls)).asked).toEqual([]);
    expect(plain.ran.toSorted()).toEqual(["erase 1", "refund 250", "refund 9000"]);
    const decisions = plain.enforcer.getAuditLog().map(({ decision }) => decision);
    expect([decisions.sort(), plain.requests]).toEqual([["DENIED", "DENIED", "PENDING"], []]);

    for (const amount of [250, 9000]) {
      const { sdk, tools, ran } = await setUp(name, {
        enforcer,
        changes: { refund: { needsApproval: true } },
      });
      const { asked, saved } = await sdk.start(tools, [call("refund", amount)]);
      expect([asked, ran]).toEqual([["call-1"], []]);
      expect((await sdk.resume(tools, saved, true)).told).toEqual(["done"]);
    }
  });

  test("a yes runs a held call once, however often it is replayed", async () => {
    const { sdk, tools, ran, requests } = await setUp(name);
    const { asked, saved } = await sdk.start(tools, [call("refund", 250)]);
    expect([asked, ran]).toEqual([["call-1"], []]);
    expect((await sdk.resume(tools, saved, true)).told).toEqual(["done"]);
    for (let replay = 0; replay < 2; replay++) {
      expect((await sdk.resume(tools, saved, true)).told).toEqual([expect.stringContaining("already used")]);
    }
    expect(ran).toEqual(["refund 250"]);
    expect(requests).toMatchObject([{ tool: "refund", args: { amount: 250 } }]);
  });

  test("a yes that is sent four times at once runs once", async () => {
    const { sdk, tools, ran } = await setUp(name);
    const { saved } = await sdk.start(tools, [call("refund", 250)]);
    await Promise.all([1, 2, 3, 4].map(() => sdk.resume(tools, saved, true)));
    await sdk.resume(tools, saved, true);
    expect(ran).toEqual(["refund 250"]);
  });

  test("identical calls run once for each yes, however often those are replayed", async () => {
    const { sdk, tools, ran, enforcer } = await setUp(name);
    const { saved } = await sdk.start(
      tools,
      ["a", "b", "c"].map((id) => call("refund", 250, id)),
    );
    // The AI SDK refuses to go on to the model without the other answers.
    for (let replay = 0; replay < 2; replay++) await sdk.resume(tools, saved, true).catch(() => {});
    expect(ran).toHaveLength(1);
    await Promise.all([1, 2, 3].map(() => sdk.resume(tools, saved, true, { all: true })));
    await sdk.resume(tools, saved, true, { all: true });
    expect(ran).toHaveLength(3);
    expect(enforcer.getAuditLog().filter(({ reason }) => reason.startsWith("granted once"))).toHaveLength(3);
  });

  test("a rejection stands against the yes to each identical call", async () => {
    const { sdk, tools, ran, requests, enforcer } = await setUp(name);
    const { saved } = await sdk.start(tools, [call("refund", 250, "a"), call("refund", 250, "b")]);
    await enforcer.answerRequest(requests[0].id, { approved: false });
    const { told } = await sdk.resume(tools, saved, true, { all: true });
    expect([told, ran]).toEqual([Array(2).fill(expect.stringContaining("rejected")), []]);
  });

  test("a budget counts each of several identical calls", async () => {
    const guardrails = { budgets: { side_effects_per_window: 2, window: "1d" } };
    const { sdk, bare, ran } = await setUp(name);
    const enforcer = ContractEnforcer.from({ ...CONTRACT, guardrails }, { store: createMemoryStore() });
    const tools = sdk.guardTools(enforcer, bare);
    const { saved } = await sdk.start(
      tools,
      ["a", "b", "c"].map((id) => call("refund", 250, id)),
    );
    await sdk.resume(tools, saved, true, { all: true });
    expect(ran).toHaveLength(2);
  });

  test("a no runs nothing", async () => {
    const { sdk, tools, ran } = await setUp(name);
    const { saved } = await sdk.start(tools, [call("refund", 250)]);
    expect((await sdk.resume(tools, saved, false)).told).toEqual([
      expect.stringMatching(/denied|not approved/),
    ]);
    expect(ran).toEqual([]);
  });

  test.for([
    ["arguments", /(amount\\*":)250/g, "$14000"],
    ["call id", /call-1/g, "call-2"],
  ])("a yes with edited %s runs nothing, and opens no request", async ([, pattern, replacement]) => {
    const { sdk, tools, ran, requests } = await setUp(name);
    const { saved } = await sdk.start(tools, [call("refund", 250)]);
    for (let attempt = 0; attempt < 2; attempt++) {
      const { told } = await sdk.resume(tools, saved.replace(pattern, replacement), true);
      expect(told).toEqual([expect.stringContaining("given for another call")]);
    }
    expect([ran, requests.length]).toEqual([[], 1]);
    await sdk.resume(tools, saved, true);
    expect(ran).toEqual(["refund 250"]);
  });

  test("one user's yes does not answer another's request", async () => {
    const { sdk, tools, ran, enforcer, bare } = await setUp(name, { user: "ann" });
    const { saved } = await sdk.start(tools, [call("refund", 250)]);
    await sdk.resume(sdk.guardTools(enforcer, bare, { user: "bob" }), saved, true);
    expect(ran).toEqual([]);
  });

  test("a yes to one of two calls runs only that one", async () => {
    const { sdk, tools, ran } = await setUp(name);
    const { asked, saved } = await sdk.start(tools, [call("refund", 250, "a"), call("refund", 300, "b")]);
    expect(asked).toEqual(["a", "b"]);
    // The AI SDK then refuses to go on to the model without the second answer.
    await sdk.resume(tools, saved, true).catch(() => {});
    expect(ran).toEqual(["refund 250"]);
  });

  test("a chat resumes in a new process, once", async () => {
    const { sdk, tools, folder } = await onDisk(name);
    const { saved } = await sdk.start(tools, [call("refund", 250)]);
    const script = `
      import { ContractEnforcer, openLmdbStore } from "aclint/runtime";
      import { CONTRACT, SDKS } from "./test/adapters/sdks.js";
      const [name, folder, saved] = process.argv.slice(1);
      const [sdk, store] = [await SDKS[name](), await openLmdbStore(folder)];
      const bare = sdk.tools([{ name: "refund", execute: () => (console.log("ran"), "done") }]);
      await sdk.resume(sdk.guardTools(ContractEnforcer.from(CONTRACT, { store }), bare), saved, true);
      await store.close();`;
    const child = spawnSync(
      process.execPath,
      ["--input-type=module", "--eval", script, name, folder, saved],
      { cwd: ROOT, encoding: "utf8" },
    );
    expect(child, child.stderr).toMatchObject({ status: 0, stdout: expect.stringMatching(/^ran$/m) });
    expect((await sdk.resume(tools, saved, true)).told).toEqual([expect.stringContaining("already used")]);
  });

  test("a named approver is waited for, and the chat's user is not asked", async () => {
    const { sdk, tools, ran, approvals, waiting } = await onDisk(name);
    const { asked, told } = await sdk.start(tools, [call("close", 1)]);
    const [{ id }] = waiting();
    expect([asked, told, ran]).toEqual([[], [expect.stringContaining(id)], []]);
    expect(told[0]).not.toContain("aclint");
    expect(approvals("approve", id).status).toBe(0);
    await sdk.start(tools, [call("close", 1, "call-2")]);
    await sdk.start(tools, [call("close", 1, "call-3")]);
    expect(ran).toEqual(["close 1"]);
  });

  test.for([
    ["a named approver", "close", {}],
    ["`approvers`", "refund", { approvers: { lead: createIdentity().publicKey }, onWarning() {} }],
  ])("with %s, the yes of the chat's user approves nothing", async ([, tool, enforcer]) => {
    const { sdk, tools, ran } = await setUp(name, { enforcer, changes: { [tool]: { needsApproval: true } } });
    const { saved } = await sdk.start(tools, [call(tool, 250)]);
    expect((await sdk.resume(tools, saved, true)).told).toEqual([
      expect.stringContaining("requires human approval"),
    ]);
    expect(ran).toEqual([]);
  });

  test("a tool's own needsApproval still asks, even after the approver has agreed", async () => {
    const needsApproval = async (...parameters) => parameters.some(({ amount } = {}) => amount === 7);
    const changes = { lookUp: { needsApproval }, close: { needsApproval } };
    const { sdk, tools, ran, requests, approvals } = await onDisk(name, { changes });
    await sdk.start(tools, [call("lookUp", 1)]);
    await sdk.resume(tools, (await sdk.start(tools, [call("lookUp", 7)])).saved, true);
    await sdk.start(tools, [call("close", 7)]);
    approvals("approve", requests[0].id);
    const { asked, saved } = await sdk.start(tools, [call("close", 7, "call-2")]);
    expect([asked, ran]).toEqual([["call-2"], ["lookUp 1", "lookUp 7"]]);
    await sdk.resume(tools, saved, true);
    expect(ran.at(-1)).toBe("close 7");
  });

  test("a grant lets a held call through after the tool's own question", async () => {
    const { sdk, tools, ran, enforcer } = await setUp(name, { changes: { refund: { needsApproval: true } } });
    await enforcer.approve("shop:refund", { args: { amount: 250 } });
    await sdk.resume(tools, (await sdk.start(tools, [call("refund", 250)])).saved, true);
    expect(ran).toEqual(["refund 250"]);
  });

  test("an abort during the wait withdraws the request, and the tool never runs", async () => {
    const { sdk, tools, ran, requests, waiting, enforcer } = await onDisk(name, { waitMs: 100_000 });
    const stop = new AbortController();
    const wait = vi.spyOn(enforcer.toolCalls, "begin");
    const chat = sdk.start(tools, [call("close", 1)], { signal: stop.signal }).catch(() => {});
    await vi.waitUntil(() => wait.mock.calls.length > 0, 30_000);
    stop.abort();
    await expect(wait.mock.results[0].value).rejects.toThrow(/abort/i);
    await chat;
    expect([requests.length, waiting(), ran]).toEqual([1, [], []]);
  });

  test("set-up fails for a tool that the table lacks, a contract with no table, and a misspelt option", async () => {
    const { sdk, enforcer, bare } = await setUp(name);
    const extra = sdk.tools(["refund", "runShell", "toString"].map((name) => ({ name, execute() {} })));
    expect(() => sdk.guardTools(enforcer, extra)).toThrow('lacks "runShell" and "toString"');
    const untabled = ContractEnforcer.from({ ...CONTRACT, "x-aclint": undefined });
    expect(() => sdk.guardTools(untabled, bare)).toThrow("no x-aclint tool table");
    expect(() => sdk.guardTools(enforcer, bare, { usr: "ann" })).toThrow("usr");
    expect(() => sdk.guardTools(enforcer, bare, { user: 42 })).toThrow("user must be a string");
    expect(() => sdk.guardTools(enforcer, bare, { waitMs: "5" })).toThrow("waitMs must be a number");
    expect(() => sdk.guardTools(Promise.resolve(enforcer), bare)).toThrow("await");
    expect(() => sdk.guardTools(enforcer, Promise.resolve(bare))).toThrow("guardTools needs");
  });
});
