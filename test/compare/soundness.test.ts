import fc from "fast-check";
import { expect, test } from "vitest";
import { Policy } from "../../src/contract/policy.js";
import { read } from "../../src/contract/read.js";
import { ContractEnforcer } from "../../src/enforce/index.js";
import { diffContracts } from "../../src/hosts/library/index.js";
import { createMemoryStore } from "../../src/store/memory.js";

const pick = fc.constantFrom;
const few = (item) => fc.array(item, { maxLength: 3 });
const some = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const [resource, action] = [pick("bank", "git", "Git.Hub"), pick("pay", "merge")];

const SECTIONS = {
  provisional: fc.boolean(),
  permissions: few(
    fc.oneof(pick("bank:pay", "git:merge"), some({ resource, actions: few(action) }, "resource")),
  ),
  side_effects: few(
    fc.oneof(
      pick("pay", "bank:pay", "git.merge"),
      some(
        { type: action, resource, irreversible: fc.boolean(), description: pick("may erase", "safe") },
        "type",
      ),
    ),
  ),
  approvals: few(
    some(
      {
        action: pick("pay", "merge", "bank", "git", "git:hub", "bank:pay"),
        required: pick(true, true, false),
        approver: pick("lead", "cfo"),
        condition: pick(
          "a > 1",
          "a >= 1",
          "a > 3",
          "a < 2",
          "b > 1",
          "a > 1 && b > 1",
          "when it matters",
          "false",
        ),
      },
      "action",
    ),
  ),
  constraints: few(
    some(
      {
        type: pick("n", "m"),
        maximum: pick(1, 3),
        minimum: pick(0, 2),
        allowed: fc.subarray(["x", "y"]),
        unit: pick("s", "h"),
      },
      "type",
    ),
  ),
};
const RANKS = { DENIED: 0, PENDING: 1, ALLOWED: 2 };
const NAMES = [
  "pay",
  "merge",
  "bank",
  ...["bank", "git", "git:hub"].flatMap((name) => [`${name}:pay`, `${name}:merge`]),
];
const DETAILS = [
  ...[undefined, 0, 1, 2, 3, 4].flatMap((a) => [undefined, 0, 2].map((b) => ({ args: { a, b } }))),
  ...["n", "m"].flatMap((type) =>
    [-1, 0, 1, 2, 3, 4, "x", "y", "z"].map((value) => ({ measures: { [type]: value } })),
  ),
];
const REQUESTS = NAMES.flatMap((name) =>
  ["permission", "side_effect"].flatMap((type) =>
    DETAILS.map((details) => ({ action: name, type, ...details })),
  ),
);

/** A contract, and the same with one section replaced, shortened or added to: most real changes are small. */
const pairs = fc
  .tuple(some(SECTIONS, ...Object.keys(SECTIONS)), pick(...Object.keys(SECTIONS)))
  .chain(([sections, key]) => {
    const before = { version: 1.2, workflow: "a", ...sections };
    const edits =
      key === "provisional"
        ? []
        : [fc.subarray(before[key]), SECTIONS[key].map((more) => [...before[key], ...more])];
    return fc.oneof(SECTIONS[key], ...edits).map((section) => [before, { ...before, [key]: section }]);
  });

test("when nothing is reported as widened or unclear, no request gains anything", () => {
  let narrowedOnly = 0;
  fc.assert(
    fc.property(pairs, ([before, after]) => {
      const { changes } = diffContracts(before, after);
      if (changes.some(({ direction }) => direction !== "narrows")) return;
      if (changes.length > 0) narrowedOnly++;
      const [was, now] = [before, after].map(
        (data) => new Policy(read(data), data.provisional ? "draft" : "full"),
      );
      const gain = REQUESTS.find(
        (request) => RANKS[now.decide(request).decision] > RANKS[was.decide(request).decision],
      );
      expect(gain).toBeUndefined();
    }),
    { numRuns: 1000 },
  );
  expect(narrowedOnly).toBeGreaterThan(100);
});

test("every witness is a request whose answer moved the way that its change says", () => {
  fc.assert(
    fc.property(pairs, ([before, after]) => {
      const [was, now] = [before, after].map((data) => new Policy(read(data)));
      for (const { direction, witness } of diffContracts(before, after).changes.filter(
        (change) => change.witness,
      )) {
        const moved = RANKS[now.decide(witness).decision] - RANKS[was.decide(witness).decision];
        expect(Math.sign(moved)).toBe(direction === "widens" ? 1 : -1);
      }
    }),
    { numRuns: 500 },
  );
});

const onlyNarrows = (before, after) =>
  diffContracts(before, after).changes.every(({ direction }) => direction === "narrows");

const row = fc.oneof(
  pick(false, "pay", "bank:pay", "git:merge"),
  some(
    {
      action: pick("pay", "bank:pay", "Git.Merge"),
      allow_if: pick("a > 1", "(a>1)", "a > 2", "a > 1 || b > 1", "when it is safe"),
      measures: some({ n: pick("a", "a + 1", "(a)"), m: pick("b") }),
    },
    "action",
  ),
);
const table = fc.oneof(
  { weight: 8, arbitrary: some({ tools: some({ one: row, two: row }) }, "tools") },
  pick(undefined, { tools: { one: "pay", two: true } }),
);
const TOOL_CALLS = ["one", "two"].flatMap((tool) =>
  DETAILS.map(({ args, measures }) => [tool, args ?? { a: 2, ...measures }]),
);

test("when nothing is reported as widened or unclear, no call of a tool gains anything", () => {
  const withTables = fc
    .tuple(pairs, table, table, pick("table", "rest", "both"))
    .map(([[before, after], old, current, edited]) => [
      { ...before, "x-aclint": old },
      { ...(edited === "table" ? before : after), "x-aclint": edited === "rest" ? old : current },
    ]);
  let admitted = 0;
  fc.assert(
    fc.property(withTables, ([before, after]) => {
      if (!onlyNarrows(before, after)) return;
      const [was, now] = [before, after].map(
        (data) => new Policy(read(data), data.provisional ? "draft" : "full"),
      );
      for (const call of TOOL_CALLS) {
        const [old, current] = [was.decideTool(...call), now.decideTool(...call)];
        if (current.decision === "DENIED") continue;
        admitted++;
        const leftBudget = old.type === "side_effect" && current.type === "permission";
        if (leftBudget || RANKS[current.decision] > RANKS[old.decision]) expect.fail(JSON.stringify(call));
      }
    }),
    { numRuns: 2000 },
  );
  expect(admitted).toBeGreaterThan(2000);
});

test("a bound action that stops being a side effect widens, although the contract declares less", () => {
  const after = {
    version: 1.2,
    workflow: "a",
    permissions: ["bank:pay"],
    "x-aclint": { tools: { pay: "bank:pay" } },
  };
  expect(diffContracts({ ...after, side_effects: ["bank:pay"] }, after).changes).toMatchObject([
    { direction: "widens", kind: "binding", subject: "pay" },
    { direction: "narrows", kind: "side_effect" },
  ]);
});

test("when no guardrail is reported as widened, the old ones admit every run of calls that the new ones do", async () => {
  const small = fc.integer({ min: 1, max: 4 });
  const guardrails = some({
    fail_closed: fc.boolean(),
    rate_limit: fc.record({ max_calls_per_minute: small }, { noNullPrototype: true }),
    budgets: some(
      { side_effects_per_window: small, window: pick("30s", "40s", "1m", "60s", "2m") },
      "side_effects_per_window",
      "window",
    ),
  });
  const call = fc.record({
    wait: pick(0, 0, 1, 10_000, 30_000, 40_000, 60_000),
    storeFails: pick(...Array(9).fill(false), true),
  });
  const contractOf = (limits) => ({ version: 1.2, workflow: "a", side_effects: ["pay"], guardrails: limits });

  async function admittedOf(contract, calls) {
    let current = { time: 0, storeFails: false };
    const memory = createMemoryStore();
    const store = new Proxy(memory, {
      get: (_, name) =>
        typeof memory[name] === "function"
          ? (...args) => (current.storeFails ? Promise.reject(new Error("down")) : memory[name](...args))
          : memory[name],
    });
    const enforcer = ContractEnforcer.from(contract, { store, now: () => current.time, onWarning() {} });
    const admitted = [];
    for (current of calls)
      if ((await enforcer.decide("pay", "side_effect")).decision === "ALLOWED") admitted.push(current);
    return admitted;
  }

  let compared = 0;
  await fc.assert(
    fc.asyncProperty(
      guardrails,
      guardrails,
      fc.array(call, { minLength: 15 }),
      async (old, current, waits) => {
        const [before, after] = [old, current].map(contractOf);
        if (!onlyNarrows(before, after)) return;
        compared++;
        let time = 0;
        const calls = waits.map(({ wait, storeFails }) => ({ time: (time += wait), storeFails }));
        const admitted = await admittedOf(after, calls);
        expect(await admittedOf(before, admitted)).toEqual(admitted);
      },
    ),
    { numRuns: 1000 },
  );
  expect(compared).toBeGreaterThan(150);
});
