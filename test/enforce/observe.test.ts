import fc from "fast-check";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { LogCheck } from "../../src/enforce/audit/log-check.js";
import { Replay } from "../../src/enforce/audit/replay.js";
import { ContractEnforcer, createMemoryStore, openAuditFile } from "../../src/enforce/index.js";
import { loadEmbedded } from "../../src/enforce/loading/loading.js";
import { aclint, project } from "../support/project.js";
import { agent, budgetOf, START } from "./agent.js";

const TOOLS = ["read", "pay", "note", "drop"];
const optional = (value) => fc.option(value, { nil: undefined });
const condition = fc.constantFrom(
  "amount > 10",
  'user() != "ada"',
  "amount > 10 || owner != user()",
  "when it is large",
);
const rowOf = (action) =>
  fc.oneof(
    { weight: 4, arbitrary: fc.constant(action) },
    {
      weight: 3,
      arbitrary: fc.record({
        action: fc.constant(action),
        allow_if: fc.constantFrom("amount < 50", "user() == owner"),
      }),
    },
    { weight: 1, arbitrary: fc.constantFrom(false, undefined) },
  );

const contracts = fc
  .record({
    tools: fc.record(Object.fromEntries(TOOLS.map((tool) => [tool, rowOf(`shop:${tool}`)]))),
    approvals: fc.array(
      fc.record({ action: fc.constantFrom("shop:pay", "shop:drop"), condition: optional(condition) }),
      { maxLength: 2 },
    ),
    maximum: optional(fc.constantFrom(20, 70)),
    rate: optional(fc.integer({ min: 2, max: 8 })),
    budget: optional(fc.integer({ min: 1, max: 4 })),
  })
  .map(({ tools, approvals, maximum, rate, budget }) => ({
    version: 1.2,
    system: { name: "shop" },
    permissions: ["shop:read"],
    side_effects: ["shop:pay", "shop:note", "shop:drop"],
    approvals,
    constraints: maximum && [{ type: "amount", maximum }],
    guardrails: {
      rate_limit: rate && { max_calls_per_minute: rate },
      budgets: budget && { side_effects_per_window: budget, window: "2m" },
    },
    "x-aclint": { tools },
  }))
  .map((contract) => JSON.parse(JSON.stringify(contract)));

const people = fc.constantFrom("ada", "bob");
const traffic = fc.array(
  fc.record({
    tool: fc.constantFrom(...TOOLS, "made-up"),
    args: optional(
      fc.record({ amount: fc.constantFrom(1, 15, 60, 90, "5"), owner: people }, { requiredKeys: [] }),
    ),
    user: optional(people),
    pause: fc.constantFrom(0, 0, 1, 5000, 40_000),
    // Through `decide`, with a measure of its own.
    measure: fc.constantFrom(undefined, undefined, undefined, undefined, 1, 99),
  }),
  { minLength: 1, maxLength: 30, size: "max" },
);

/** Makes the calls, and gives the log's entries for them and how many ran. */
async function play(contract, calls, options) {
  let [now, ran] = [START, 0];
  const enforcer = ContractEnforcer.from(contract, {
    now: () => now,
    cadence: false,
    onWarning() {},
    ...options,
  });
  for (const { tool, args, user, pause, measure } of calls) {
    now += pause;
    const done = measure
      ? enforcer.enforce(`shop:${tool}`, "side_effect", { args, user, measures: { amount: measure } })
      : enforcer.callTool(tool, args, () => {}, { user });
    ran += await done.then(
      () => 1,
      () => 0,
    );
  }
  return { entries: enforcer.getAuditLog().filter(({ type }) => type !== "approval"), ran };
}

const decisionsOf = ({ entries }) => entries.map(({ decision, code }) => code ?? decision);

function countsOf({ entries }) {
  const counts = {};
  for (const { tool, action, decision } of entries) {
    const count = (counts[tool ?? action] ??= { calls: 0, denied: 0, held: 0, undecided: 0 });
    count.calls++;
    if (decision !== "ALLOWED") count[decision === "DENIED" ? "denied" : "held"]++;
  }
  return counts;
}

const byTool = (counts) => Object.fromEntries(counts.map(({ tool, ...count }) => [tool, count]));

/** The lines that `aclint trace` objects to, among those of calls, and its counts. */
async function traced(file, contract) {
  const check = new LogCheck(new Replay(loadEmbedded(contract), {}));
  const objected = [];
  for (const line of readFileSync(file, "utf8").split("\n")) {
    const findings = await check.next(line);
    if (line.includes('"decision"')) objected.push(findings.some(({ rule }) => rule !== "other-contract"));
  }
  return { objected, counts: byTool(check.replay.counts.all) };
}

test("observing logs what enforcing decides, and a trace of that log agrees under any contract", async () => {
  const folder = project();
  const seen = new Set();
  let runs = 0;
  const property = fc.asyncProperty(contracts, contracts, traffic, async (contract, other, calls) => {
    const file = join(folder, `${++runs}.jsonl`);
    const onAudit = await openAuditFile(file, { required: false });
    const observed = await play(contract, calls, { observe: true, auditArgs: true, onAudit });
    expect(observed.ran).toBe(calls.length);

    for (const tried of [contract, { ...contract, domain: "the same rules" }, other]) {
      const enforced = await play(tried, calls, { store: createMemoryStore() });
      if (tried === contract) expect(decisionsOf(observed)).toEqual(decisionsOf(enforced));
      for (const decision of decisionsOf(enforced)) seen.add(decision);
      expect(await traced(file, tried)).toEqual({
        objected: enforced.entries.map(({ decision }) => decision !== "ALLOWED"),
        counts: countsOf(enforced),
      });
      if (runs > 2) continue;
      writeFileSync(join(folder, "contract.json"), JSON.stringify(tried));
      const { stdout } = aclint(["trace", file, "--contract", "contract.json", "--format", "json"], {
        cwd: folder,
      });
      expect(byTool(JSON.parse(stdout).tools)).toEqual(countsOf(enforced));
    }
  });
  await fc.assert(property, { numRuns: 120 });
  expect([...seen]).toEqual(
    expect.arrayContaining([
      "ALLOWED",
      "APPROVAL_PENDING",
      "ARGUMENTS_NOT_ALLOWED",
      "CONSTRAINT_BROKEN",
      "OVER_BUDGET",
      "OVER_RATE_LIMIT",
    ]),
  );
});

const TABLE = { "x-aclint": { tools: { merge: "github:merge", comment: "github:comment" } } };

test("it says that it stops nothing, and leaves the store and the approvers alone", async () => {
  const store = new Proxy({}, { get: () => expect.unreachable() });
  const onPending = vi.fn();
  const { enforcer, warnings, ask } = agent(
    { ...TABLE, ...budgetOf(1) },
    { observe: true, store, onPending },
  );
  expect(warnings).toMatchObject([{ code: "OBSERVING", message: expect.stringContaining("stops nothing") }]);
  expect(await enforcer.callTool("merge", {}, () => "merged", { waitMs: 60_000 })).toBe("merged");
  expect([await ask("comment"), await ask("comment")]).toEqual(["ALLOWED", "ALLOWED"]);
  expect(await enforcer.gate("nothing", "side_effect", () => "ran")()).toBe("ran");
  expect(enforcer.previewTool("merge").decision).toBe("PENDING");
  expect(onPending).not.toHaveBeenCalled();
  expect(enforcer.exportTrace()).toContain('"reason":"only observed: ');
});

test("a cadence that would deny only logs", async () => {
  const { enforcer } = agent({}, { observe: true, cadence: { maxInvocations: 1, deny: true } });
  expect([await enforcer.invoke(() => 1), await enforcer.invoke(() => 2)]).toEqual([1, 2]);
  expect(enforcer.getAuditLog()).toMatchObject([{ code: "OVER_CADENCE", observed: true }]);
});

test.each(["false", 1, null])("observe: %j is an error, and does not switch enforcement off", (observe) => {
  expect(() => agent({}, { observe })).toThrow("observe must be true or false");
});

test("a call whose arguments the log has changed is not decided again", async () => {
  const table = (allow_if) => ({
    "x-aclint": { tools: { comment: { action: "github:comment", allow_if } } },
  });
  const file = join(project(), "audit.jsonl");
  const { enforcer } = agent(table("size > 1"), { auditArgs: true, onAudit: await openAuditFile(file) });
  await enforcer.callTool("comment", { size: 5n }, () => {});
  const { contract } = enforcer.toolCalls;
  expect(await traced(file, contract.document)).toMatchObject({
    objected: [false],
    counts: { comment: { denied: 0 } },
  });
  expect((await traced(file, { ...contract.document, ...table("size > 9") })).counts.comment.undecided).toBe(
    1,
  );
});
