import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { outcomeListeners } from "../../src/enforce/audit/audit.js";
import { RequiredAuditError } from "../../src/enforce/audit/audit.js";
import { createMemoryStore } from "../../src/enforce/index.js";
import { budgetOf, contractFile, fileAgent, rateOf, times } from "./agent.js";
import { billing, billingContract, LARGE } from "./billing.js";

const CALLS = [
  ["getInvoice", undefined, "ALLOWED", undefined],
  ["readFile", { path: "/srv/a" }, "ALLOWED", undefined],
  ["readFile", { path: "/etc/passwd" }, "DENIED", "ARGUMENTS_NOT_ALLOWED"],
  ["readFile", { path: ["/srv/a"] }, "DENIED", "ARGUMENTS_NOT_ALLOWED"],
  ["getInvoice", new Map([["amount", 1e6]]), "DENIED", "ARGUMENTS_NOT_ALLOWED"],
  ["pay", { total: 40 }, "ALLOWED", undefined],
  ["pay", LARGE, "PENDING", "APPROVAL_PENDING"],
  ["pay", { total: 5001 }, "DENIED", "CONSTRAINT_BROKEN"],
  ["pay", {}, "DENIED", "UNMEASURABLE"],
  ["dropLedger", {}, "DENIED", "REFUSED_TOOL"],
  ["getinvoice", {}, "DENIED", "UNKNOWN_TOOL"],
  ["constructor", {}, "DENIED", "UNKNOWN_TOOL"],
  [undefined, {}, "DENIED", "UNKNOWN_TOOL"],
];

test.each(CALLS)("%s with %j is %s, in the preview and in the call", async (tool, args, decision, code) => {
  const { enforcer, attempt, runs, requests } = billing();
  const preview = enforcer.previewTool(tool, args);
  expect([preview.decision, preview.error?.code]).toEqual([decision, code]);
  expect([enforcer.getAuditLog(), requests]).toEqual([[], []]);

  const error = await attempt(tool, args);
  expect(error?.code).toBe(code);
  expect(runs).toEqual(code ? [] : [args]);
  expect(enforcer.getAuditLog()).toMatchObject([{ decision, tool: tool ?? "(undefined)", agent: "billing" }]);
});

test("a denial tells the model that nothing ran, why, and what to do, and names no command", async () => {
  const { attempt } = billing();
  expect((await attempt("readFile", { path: "/etc/passwd" })).message).toBe(
    'The tool did not run: this call of "readFile" must meet the condition path.startsWith("/srv/"). ' +
      "Call it again only with arguments that meet this, or tell the user.",
  );
  const held = await attempt("refund", {});
  expect(held.message).toContain(`requires human approval from "finance" (request ${held.requestId})`);
  expect(held.message).not.toContain("aclint");
});

test.each([
  ['args.namespace != "dev"', { namespace: "dev" }],
  ['args["namespace"] != "dev"', { namespace: "dev" }],
  ["!has(args.dryRun)", { dryRun: true }],
])(
  "a field of an argument called args does not stand in for the argument in %s",
  async (condition, waiving) => {
    const { enforcer, attempt, call } = billing({}, { approvals: [{ action: "bank:refund", condition }] });
    const decoy = { args: waiving };
    expect(await call("refund", waiving)).toBe("ran");
    expect(enforcer.previewTool("refund", decoy).decision).toBe("PENDING");
    expect(await attempt("refund", decoy)).toMatchObject({
      code: "APPROVAL_PENDING",
      message: expect.stringContaining("must say args.args.NAME"),
    });
    expect((await enforcer.decide("bank:refund", "side_effect", { args: decoy })).decision).toBe("PENDING");
  },
);

test("args.args.name reads a field of an argument called args", async () => {
  const { call } = billing({}, { approvals: [{ action: "bank:refund", condition: "args.args.total > 9" }] });
  expect(await call("refund", { args: { total: 9 } })).toBe("ran");
  expect(await call("refund", { args: { total: 10 } })).toBe("APPROVAL_PENDING");
});

test("the model is not told where a failed store is", async () => {
  const count = () => Promise.reject(new Error("cannot use Redis at 10.0.0.7"));
  const { enforcer, attempt } = billing({ store: { ...createMemoryStore(), count } });
  const error = await attempt("getInvoice", {});
  expect([error.code, error.message.includes("10.0.0.7")]).toEqual(["STORE_UNAVAILABLE", false]);
  expect(enforcer.getAuditLog()[0].reason).toContain("10.0.0.7");
});

test.each([
  [{ "x-aclint": undefined }, "UNKNOWN_TOOL"],
  [{ "x-aclint": { tools: { getInvoice: true } } }, "BAD_BINDING"],
])("with the table %j no tool runs, and decide still works", async (fields, code) => {
  const { enforcer, call } = billing({}, fields);
  expect(await call("getInvoice", {})).toBe(code);
  expect(enforcer.toolCalls.tableError).toContain("tool table");
  expect((await enforcer.decide("invoices:read", "permission")).decision).toBe("ALLOWED");
});

test("a host can tell bound, refused and unknown tools apart, and log a refusal of its own", async () => {
  const { enforcer } = billing();
  const statuses = ["pay", "dropLedger", "shell"].map((tool) => enforcer.toolCalls.statusOf(tool));
  expect(statuses).toEqual(["bound", "refused", "unknown"]);
  await enforcer.toolCalls.refuse("pay", {}, "has changed");
  expect(enforcer.getAuditLog()).toMatchObject([
    { decision: "DENIED", action: "bank:pay", tool: "pay", reason: 'the tool "pay" has changed' },
  ]);
});

test("the tool runs with the arguments that were checked, whatever the caller does meanwhile", async () => {
  const { attempt, runs } = billing();
  const args = { total: 40 };
  const calling = attempt("pay", args);
  args.total = 1e6;
  await calling;
  expect(runs).toEqual([{ total: 40 }]);
});

test("callTool and decide share one budget and one rate limit", async () => {
  const budgeted = billing({}, budgetOf(2));
  await budgeted.enforcer.enforce("bank:pay", "side_effect", { args: { total: 1 } });
  expect(await times(2, () => budgeted.call("pay", { total: 1 }))).toEqual(["ran", "OVER_BUDGET"]);

  const rated = billing({}, rateOf(2));
  await rated.call("shell", {});
  expect(await times(2, () => rated.call("getInvoice", {}))).toEqual(["ran", "OVER_RATE_LIMIT"]);
});

test("each user has a cadence of their own, and `cadence: false` keeps none", async () => {
  const { enforcer, call } = billing({ cadence: { maxInvocations: 1, deny: true } });
  const as = (user) => call("getInvoice", {}, { user });
  expect([await as("ada"), await as("bo"), await as("ada")]).toEqual(["ran", "ran", "OVER_CADENCE"]);
  await enforcer.resetCadence({ user: "ada" });
  expect([await as("ada"), await as("bo")]).toEqual(["ran", "OVER_CADENCE"]);
  expect(await enforcer.invoke(() => times(2, () => as("cy")), { user: "cy" })).toEqual(["ran", "ran"]);
  expect(enforcer.getAuditLog().at(-1).user).toBe("cy");

  const none = billing({ cadence: false });
  await times(30, () => none.call("getInvoice", {}));
  expect(none.warnings).toEqual([]);
});

test.each([{ user: { id: 7 } }, { waitMs: NaN }, { waitMs: "5" }, { wait: 5 }])(
  "%j is a TypeError",
  async (options) => {
    const { attempt, runs } = billing();
    expect(await attempt("getInvoice", {}, options)).toBeInstanceOf(TypeError);
    expect(runs).toEqual([]);
  },
);

test("a call that is aborted while it is being decided never runs", async () => {
  const controller = new AbortController();
  const { attempt, runs } = billing({ onAudit: () => controller.abort("stop") });
  expect(await attempt("getInvoice", {}, { signal: controller.signal })).toBe("stop");
  expect(runs).toEqual([]);
});

test("a contract that is edited while a call waits does not run it", async () => {
  const file = contractFile(billingContract());
  async function onPending({ id }) {
    await enforcer.answerRequest(id, { approved: true });
    appendFileSync(file, "\n");
  }
  const { enforcer } = await fileAgent(file, { onPending });
  const calling = enforcer.callTool("pay", LARGE, () => "ran", { waitMs: 60_000 });
  await expect(calling).rejects.toMatchObject({ code: "CONTRACT_CHANGED" });
});

function withOutcomes() {
  const [entries, outcomes] = [[], []];
  function onAudit(entry) {
    const index = entries.push(entry) - 1;
    outcomeListeners.set(entry, [({ status }) => outcomes.push([index, status])]);
  }
  return { ...billing({ onAudit }), entries, outcomes };
}

test("an outcome follows each call that ran, and is no entry", async () => {
  const { enforcer, call, entries, outcomes } = withOutcomes();
  await call("getInvoice", {});
  await call("dropLedger", {});
  await expect(enforcer.callTool("getInvoice", {}, () => Promise.reject(new Error("down")))).rejects.toThrow(
    "down",
  );
  await enforcer.gate("invoices:read", "permission", () => 1)();
  expect(outcomes).toEqual([
    [0, "succeeded"],
    [2, "failed"],
    [3, "succeeded"],
  ]);
  expect([entries.length, enforcer.getAuditLog().length]).toEqual([4, 4]);
});

test.each([
  ["callTool", (enforcer, run) => enforcer.callTool("getInvoice", {}, run)],
  ["gate", (enforcer, run) => enforcer.gate("invoices:read", "permission", run)()],
])("through %s, a stream's outcome is recorded when it ends", async (_, start) => {
  const { enforcer, outcomes } = withOutcomes();
  async function* pages() {
    yield 1;
    yield 2;
  }
  const seen = [];
  for await (const page of await start(enforcer, pages)) seen.push([page, outcomes.length]);
  expect(seen).toEqual([
    [1, 0],
    [2, 0],
  ]);

  const left = await start(enforcer, pages);
  await left.next();
  await left.return();

  const broken = await start(enforcer, pages);
  await broken.next();
  await expect(broken.throw(new Error("cut"))).rejects.toThrow("cut");
  expect(outcomes.map(([, status]) => status)).toEqual(["succeeded", "cancelled", "failed"]);
});

test("a grant that a required sink cannot log is taken back", async () => {
  let isFull = true;
  const onAudit = () => isFull && Promise.reject(new RequiredAuditError("the disk is full"));
  const { enforcer, call } = billing({ onAudit });
  await expect(enforcer.approve("bank:pay")).rejects.toMatchObject({ code: "AUDIT_FAILED" });
  isFull = false;
  expect(await call("pay", LARGE)).toBe("APPROVAL_PENDING");
});

test("a call that a required sink cannot log does not run, even through a wrapper", async () => {
  const required = () => Promise.reject(new RequiredAuditError("the disk is full"));
  const { enforcer, call, warnings } = billing({ onAudit: async (entry) => await required(entry) });
  expect([await call("getInvoice", {}), await call("dropLedger", {})]).toEqual([
    "AUDIT_FAILED",
    "REFUSED_TOOL",
  ]);
  expect((await enforcer.decide("invoices:read", "permission")).error.code).toBe("AUDIT_FAILED");
  expect(enforcer.getAuditLog().map(({ decision }) => decision)).toEqual(["DENIED", "DENIED", "DENIED"]);
  expect(warnings).toMatchObject([{ code: "AUDIT_SINK_FAILED" }]);
});
