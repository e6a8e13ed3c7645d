import { describe, expect, test, vi } from "vitest";
import { ApprovalPendingError, ContractViolationError, createMemoryStore } from "../../src/enforce/index.js";
import { agent, START } from "./agent.js";

describe("approvals", () => {
  test("a pending error carries what a person needs, and its message no argument", async () => {
    const { enforcer, ask } = agent();
    const args = { amount: 4321 };
    const error = await enforcer.enforce("Pay", "side_effect", { args }).catch((error) => error);
    expect(error).toBeInstanceOf(ApprovalPendingError);
    expect(error).toMatchObject({
      message: '"Pay" requires human approval from "finance"',
      type: "side_effect",
      args,
      approvals: [{ action: "pay", approver: "finance", condition: "amount > 1000" }],
      contractHash: enforcer.hash,
    });
    expect(error.stack).toContain("approvals.test.ts");
    await enforcer.approve(error.action, { args: error.args });
    expect(await ask("pay", args)).toBe("ALLOWED");
  });

  test.each([
    [undefined, 15 * 60_000],
    [500, 500],
  ])("with grantTtlMs %s, a grant expires after %i ms", async (grantTtlMs, lasts) => {
    const { enforcer, ask, clock } = agent({}, { grantTtlMs });
    await enforcer.approve("merge");
    await enforcer.approve("merge");
    clock.now = START + lasts;
    expect(await ask("merge")).toBe("ALLOWED");
    clock.now++;
    expect(await ask("merge")).toBe("PENDING");
  });

  test("a clock that gives no time allows nothing", async () => {
    const { enforcer, ask, clock } = agent();
    await enforcer.approve("merge");
    clock.now = NaN;
    await expect(ask("merge")).rejects.toThrow("now()");
  });

  test.each([
    [undefined, { pull: 1 }],
    [{ n: null }, { n: NaN }],
    [{ n: 1 }, { n: 1n }],
    [{ at: new Date(0) }, { at: new Date(1) }],
    [{ body: Buffer.from("a") }, { body: Buffer.from("b") }],
    [["a,b"], ["a", "b"]],
    [{}, JSON.parse('{"__proto__": {"force": true}}')],
    [{ pull: 1 }, { pull: 1, toJSON: () => ({ pull: 1 }) }],
    [{ ids: {} }, { ids: new Set([1]) }],
  ])("a grant for %o does not admit %o", async (approved, other) => {
    const { enforcer, ask } = agent();
    await enforcer.approve("merge", { args: approved });
    expect([await ask("merge", other), await ask("merge", approved)]).toEqual(["PENDING", "ALLOWED"]);
  });

  test("args that are not data waive nothing and bind nothing, and the error says so", async () => {
    const { enforcer, ask } = agent();
    const cyclic = { amount: 1 };
    cyclic.self = cyclic;
    let vast = [];
    for (let level = 0; level < 50; level++) vast = [vast, vast];
    for (const args of [cyclic, { amount: 1, vast }, { amount: 1, done() {} }]) {
      await expect(enforcer.enforce("pay", "side_effect", { args })).rejects.toThrow("its args hold");
      await expect(enforcer.approve("pay", { args })).rejects.toThrow("its args hold");
    }
    await enforcer.approve("pay");
    expect(await ask("pay", cyclic)).toBe("ALLOWED");
  });

  test("a mistaken approval is an error, never a wider grant", async () => {
    const { enforcer, ask } = agent();
    await expect(enforcer.approve("github")).rejects.toThrow(ContractViolationError);
    await expect(enforcer.approve("merge", { pull: 1 })).rejects.toThrow('unknown option "pull"');
    await expect(enforcer.approve("merge", Promise.resolve({ args: {} }))).rejects.toThrow("plain object");
    expect(await ask("merge")).toBe("PENDING");
  });

  test("a grant reaches a replica, but not a changed contract or another state key", async () => {
    const store = createMemoryStore();
    await agent({}, { store }).enforcer.approve("merge");
    expect(await agent({ "x-note": "edited" }, { store }).ask("merge")).toBe("PENDING");
    expect(await agent({}, { store, stateKey: "tenant" }).ask("merge")).toBe("PENDING");
    expect(await agent({}, { store }).ask("merge")).toBe("ALLOWED");
  });
});

describe("gate", () => {
  test("passes on this, the arguments and the result", async () => {
    const args = new URL("https://example.test");
    const tool = {
      run: agent().enforcer.gate("comment", "side_effect", function (...all) {
        return [this, ...all];
      }),
    };
    const [self, first, second] = await tool.run(args, 2);
    expect([self === tool, first === args, second]).toEqual([true, true, 2]);
  });

  test("never runs a function that is denied or held", async () => {
    const [{ enforcer }, fn] = [agent(), vi.fn()];
    await expect(enforcer.gate("delete", "side_effect", fn)()).rejects.toThrow(ContractViolationError);
    await expect(enforcer.gate("merge", "side_effect", fn)()).rejects.toThrow(ApprovalPendingError);
    expect(fn).not.toHaveBeenCalled();
  });

  test("refuses what is not a function, or details that were not awaited", async () => {
    const { enforcer } = agent();
    expect(() => enforcer.gate("merge", "side_effect", undefined)).toThrow("needs a function");
    const details = Promise.resolve({ measures: { spend: 1e6 } });
    await expect(enforcer.enforce("comment", "side_effect", details)).rejects.toThrow("plain object");
  });

  test("runs with the args that were judged, whatever happens to the caller's", async () => {
    const pay = agent().enforcer.gate("pay", "side_effect", ({ amount, to }) => [amount, ...to]);
    const args = { amount: 5, to: ["ann"] };
    const paying = pay(args);
    args.amount = 1e6;
    args.to.push("eve");
    expect(await paying).toEqual([5, "ann"]);

    let reads = 0;
    expect(
      await pay({
        to: [],
        get amount() {
          return reads++ === 0 ? 5 : 1e6;
        },
      }),
    ).toEqual([5]);
  });

  test("measures a call from its args, and denies one that it cannot measure", async () => {
    const { enforcer } = agent({ constraints: [{ type: "length", maximum: 3 }] });
    const measures = ({ text }) => ({ length: text.length });
    const comment = enforcer.gate("comment", "side_effect", ({ text }) => text, { measures });
    const args = { text: "ok" };
    const posting = comment(args);
    args.text = "too long";
    expect(await posting).toBe("ok");
    await expect(comment(args)).rejects.toThrow("above the maximum of 3");
    await expect(comment({})).rejects.toThrow("cannot be measured");
    const asMap = { measures: new Map([["length", 9]]) };
    await expect(enforcer.enforce("comment", "side_effect", asMap)).rejects.toThrow("plain object");
  });
});
