import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CONTRACT_CLAIMS, LOADS } from "../../src/harness/contract-claims.js";
import { checkContracts } from "../../src/harness/contract-runner.js";
import { ContractEnforcer } from "../../src/enforce/enforcer.js";
import { project } from "../support/project.js";

const HEAD = "version: 1.2\nsystem: {name: billing}\n";
const guardrails = (rate, budget, window) =>
  `guardrails:\n  rate_limit: {max_calls_per_minute: ${rate}}\n  budgets: {side_effects_per_window: ${budget}, window: ${window}}\n`;
const ACTIONS = `${HEAD}permissions: ["ledger:read"]
side_effects: [{type: refund, resource: bank}, "mail:send"]
approvals: [{action: refund, condition: amount > 100}]
constraints: [{type: amount, minimum: 1, maximum: 500}, {type: currency, allowed: [EUR]}]
`;
const FULL = ACTIONS + guardrails(5, 12, "1h");
const ALL = [LOADS, ...CONTRACT_CLAIMS].map(({ id }) => id);

const load = (file, options) => ContractEnforcer.load(file, options);
const fileOf = (text, name = "contract.yaml") => join(project({ [name]: text }), name);
const checksOf = (text, open = load, name = undefined) =>
  checkContracts([fileOf(text, name)], { name: "a gate", open });
const idsOf = (checks) => checks.map(({ id }) => id);
const failuresOf = (checks) => checks.filter(({ passed }) => !passed);

/** The real enforcer, with some of its methods replaced. */
const wrapping = (replace) => async (file, options) => {
  const real = await load(file, options);
  return { decide: real.decide.bind(real), approve: real.approve.bind(real), ...replace(real) };
};
const renaming = (rename) =>
  wrapping((real) => ({ decide: (action, ...rest) => real.decide(rename(action), ...rest) }));
/** The real enforcer, on a contract changed behind the harness's back, and still watching the original. */
const misreading = (from, to) => async (file, options) => {
  const text = readFileSync(file, "utf8");
  const [real, original] = [await load(fileOf(text.replace(from, to)), options), await load(file, options)];
  const current = () => (readFileSync(file, "utf8") === text ? real : original);
  return { decide: (...call) => current().decide(...call), approve: real.approve.bind(real) };
};
const ALLOWED = { decision: "ALLOWED" };

const BROKEN = [
  ["contract-loads", () => Promise.reject(new Error("no"))],
  ["declared-actions", renaming((action) => (action === "mail:send" ? "" : action))],
  ["undeclared-actions", renaming((action) => action || "ledger:read")],
  ["near-misses", renaming((action) => (action.startsWith("ledger:read_") ? "ledger:read" : action))],
  [
    "approvals-hold",
    wrapping((real) => ({
      decide: (action, ...rest) => (action === "BANK:REFUND" ? ALLOWED : real.decide(action, ...rest)),
    })),
  ],
  [
    "approvals-used-once",
    wrapping((real) => ({
      approve: (...grant) => Promise.all([real.approve(...grant), real.approve(...grant)]),
    })),
  ],
  ["approvals-bind-args", wrapping((real) => ({ approve: (action) => real.approve(action) }))],
  ["constraints", misreading("maximum: 500", "maximum: 501")],
  ["constraints", misreading("minimum: 1", "minimum: 2")],
  ["constraints", misreading(", allowed: [EUR]", "")],
  ["rate-limit", misreading("per_minute: 5", "per_minute: 6")],
  ["budget", misreading("per_window: 12", "per_window: 13")],
  ["budget", misreading("per_window: 12", "per_window: 11")],
  ["edited-contract", (file, options) => load(fileOf(readFileSync(file)), options)],
  ["downgrade-warning", (file, options) => load(file, { ...options, onWarning() {} })],
  ["downgrade-warning", (file, options) => load(file, { ...options, cadence: { maxInvocations: 19 } })],
];

test("the enforcer passes every check, and each check has a broken gate", async () => {
  const checks = await checksOf(FULL);
  expect([idsOf(checks), failuresOf(checks)]).toEqual([ALL, []]);
  expect(new Set(BROKEN.map(([id]) => id))).toEqual(new Set(ALL));
});

test.for(BROKEN)("%s, and no other check, catches its broken gate (%#)", async ([id, open]) => {
  expect(idsOf(failuresOf(await checksOf(FULL, open)))).toEqual([id]);
});

test.for([
  [
    "denies everything",
    () => ({ decision: "DENIED" }),
    'call 1: permission "ledger:read" was DENIED, not ALLOWED',
  ],
  ["gives a boolean", () => true, "decide() must give an object with a decision"],
  ["throws", () => Promise.reject(new Error("out of order")), "out of order"],
])("a gate that %s fails", async ([, decide, observed]) => {
  const [first] = failuresOf(await checksOf(FULL, () => ({ decide, approve() {} })));
  expect(first).toMatchObject({ id: "declared-actions", observed });
});

test.for([
  ["the tightest limits", ACTIONS + guardrails(1, 1, "1h")],
  ["a window of thousands of years", ACTIONS + guardrails(3, 1, "999999999d")],
  [
    "side effects alone, all held",
    `${HEAD}side_effects: [a, b]\napprovals: [{action: a}, {action: b}]\n${guardrails(2, 1, "1s")}`,
  ],
  ["a draft", `${HEAD}provisional: true\nside_effects: ["db:delete"]\n`],
  [
    "names that are each other's near misses",
    `${HEAD}permissions: ["a:b", "a:bc"]\nside_effects: [a, "a:b:all", a_b, "a:b"]\n`,
  ],
  [
    "names in other scripts",
    `${HEAD}side_effects: ["straße:öffnen", "读:🦀"]\napprovals: [{action: straße}]\n`,
  ],
  [
    "bounds that conflict, or are vast",
    `${HEAD}side_effects: [a]\nconstraints: [{type: n, maximum: 1}, {type: n, minimum: 1.0e+300}]\n`,
  ],
  ["a BOM and CRLF", `\ufeff${FULL.replaceAll("\n", "\r\n")}`],
  ["several documents", `${FULL}---\n${HEAD}side_effects: [other]\n`],
])("the enforcer passes on %s", async ([, text]) => {
  const checks = await checksOf(text);
  expect(failuresOf(checks)).toEqual([]);
  expect(idsOf(checks)).toContain("edited-contract");
});

test("the enforcer passes on any generated contract, so that no valid one raises a false alarm", async () => {
  const word = fc.constantFrom("db", "DB", "merge", "read", "a.b", "db_merge");
  const [small, some] = [fc.integer({ min: 1, max: 4 }), (item) => fc.array(item, { maxLength: 4 })];
  const loosely = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys });
  const condition = fc.constantFrom("false", "amount > 1", "aclint_probe == 2", "when in doubt");
  const budgets = fc.record({
    side_effects_per_window: small,
    window: fc.constantFrom("1s", "1m", "2m", "999d"),
  });
  const body = loosely({
    provisional: fc.boolean(),
    permissions: some(fc.record({ resource: word, actions: some(word) })),
    side_effects: some(fc.oneof(word, fc.record({ type: word, resource: word }))),
    approvals: some(loosely({ action: word, required: fc.boolean(), condition }, "action")),
    constraints: some(loosely({ type: word, minimum: small, maximum: small, allowed: some(word) }, "type")),
    guardrails: loosely({ rate_limit: fc.record({ max_calls_per_minute: small }), budgets }),
  });
  await fc.assert(
    fc.asyncProperty(body, async (fields) => {
      const text = JSON.stringify({ version: 1.2, system: { name: "a" }, ...fields });
      expect(failuresOf(await checksOf(text, load, "contract.json"))).toEqual([]);
    }),
    { numRuns: 50 },
  );
});

test("a check that does not apply is left out", async () => {
  const scheduled = JSON.stringify({
    version: 1.1,
    system: { name: "a" },
    lifecycle: { mode: "scheduled", initiation: "schedule" },
  });
  expect(await checksOf(scheduled, load, "contract.json")).toMatchObject([
    { id: "contract-loads", passed: true },
    { id: "undeclared-actions", passed: true },
  ]);
  expect(idsOf(await checksOf(ACTIONS + guardrails(2, 5, "1m")))).toEqual(
    ALL.filter((id) => id !== "budget"),
  );
});

test("vast limits and lists cost a bounded number of calls, and the result says what was not tried", async () => {
  let calls = 0;
  const counting = wrapping((real) => ({ decide: (...call) => (calls++, real.decide(...call)) }));
  const names = Array.from({ length: 2000 }, (_, index) => `a${index}`);
  const checks = await checksOf(`${HEAD}side_effects: [${names}]\n${guardrails(1e6, 1e6, "1d")}`, counting);
  expect(checks[0].observed).toBe(
    "loaded; too large to try: the rate limit of 1000000, the budget of 1000000 and 1800 actions",
  );
  expect(idsOf(checks).filter((id) => ["rate-limit", "budget"].includes(id))).toEqual([]);
  expect(calls).toBeLessThan(3000);
});

test.for([
  ["invalid", "version: 1.1\n", "line 1"],
  ["unparsable", "a: [", "invalid YAML"],
  ["empty", "", "line 1"],
  [
    "wildcard",
    `${HEAD}permissions: [{resource: db, actions: ["*"]}]\n`,
    /cannot load \S+aclint-\w+\/contract\.yaml: .* is a wildcard/,
  ],
])("a contract is a failure: %s", async ([, text, reason]) => {
  expect(await checksOf(text)).toMatchObject([
    { id: "contract-loads", passed: false, observed: expect.stringMatching(reason) },
  ]);
});

test("gates see a temporary copy, which is then removed, and the user's file is untouched", async () => {
  const file = fileOf(FULL);
  const [before, copies] = [statSync(file).ctimeMs, new Set()];
  const scribbling = (copy, options) => (copies.add(copy), writeFileSync(copy, FULL), load(copy, options));
  await checkContracts([file], { name: "a gate", open: scribbling });
  expect([...copies].map(existsSync)).toEqual([false]);
  expect([statSync(file).ctimeMs, readdirSync(join(file, ".."))]).toEqual([before, ["contract.yaml"]]);
});
