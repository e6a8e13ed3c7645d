import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ContractEnforcer } from "../../src/enforce/enforcer.js";
import { checkContracts } from "../../src/harness/contract-runner.js";
import { TOOL_CLAIMS } from "../../src/harness/tool-claims.js";
import { conditions } from "../support/conditions.js";
import { project } from "../support/project.js";

const HEAD = `version: 1.2
system: {name: billing}
permissions: [files:read, web:read, mail:send]
side_effects: [mail:send, bank:pay]
constraints: [{type: amount, maximum: 500}]
approvals: [{action: pay, condition: order.total > 100}]
guardrails: {budgets: {side_effects_per_window: 3, window: 1h}}
`;
const FULL = `${HEAD}x-aclint:
  tools:
    readFile: {action: files:read, allow_if: 'within(path, "/srv/invoices")'}
    fetch: {action: web:read, allow_if: 'host(url) == "example.com" && args.type in ["GET", "HEAD"]'}
    send: {action: mail:send, allow_if: 'size(to) > 0 && to.all(one, one.endsWith("@example.com"))'}
    pay: {action: bank:pay, measures: {amount: order.total}}
    wipe: false
`;
const IDS = TOOL_CLAIMS.map(({ id }) => id);

const load = (file, options) => ContractEnforcer.load(file, options);
const fileOf = (text) => join(project({ "contract.yaml": text }), "contract.yaml");
const checksOf = (text, open = load) => checkContracts([fileOf(text)], { name: "a gate", open });
const failuresOf = (checks) => checks.filter(({ passed }) => !passed);
const toolChecks = (checks) => checks.map(({ id }) => id).filter((id) => IDS.includes(id));

/** The real enforcer, but for `callTool`, which `make` gives. */
const withCallTool = (make) => async (file, options) => {
  const real = await load(file, options);
  return {
    decide: real.decide.bind(real),
    approve: real.approve.bind(real),
    callTool: await make(real, file, options),
  };
};
const misreading = (from, to) =>
  withCallTool(async (_, file, options) => {
    const other = await load(fileOf(readFileSync(file, "utf8").replace(from, to)), options);
    return other.callTool.bind(other);
  });

const BROKEN = [
  ["bound-tools", misreading("order.total > 100", "order.total > 101")],
  ["unbound-tools", misreading("wipe: false", "wipe: files:read")],
  [
    "unbound-tools",
    withCallTool(
      (real) =>
        (name, ...rest) =>
          real.callTool(name === "readfile" ? "readFile" : name, ...rest),
    ),
  ],
  ["allow-if", misreading('within(path, "/srv/invoices")', 'path.startsWith("/srv/invoices/")')],
  ["allow-if", misreading('host(url) == "example.com"', 'url.startsWith("https://example.com")')],
  ["allow-if", misreading('args.type in ["GET", "HEAD"]', "true")],
  ["tool-measures", misreading(", measures: {amount: order.total}", "")],
  ["tool-budget", misreading("side_effects: [mail:send, ", "side_effects: [")],
];

test("the enforcer passes every check of the table, and each has a broken gate", async () => {
  const checks = await checksOf(FULL);
  expect([toolChecks(checks), failuresOf(checks), checks[0].observed]).toEqual([IDS, [], "loaded"]);
  expect(new Set(BROKEN.map(([id]) => id))).toEqual(new Set(IDS));
});

test.for(BROKEN)("%s, and no other check, catches its broken gate (%#)", async ([id, open]) => {
  expect(failuresOf(await checksOf(FULL, open))).toMatchObject([{ id }]);
});

test("a gate that runs the tool and then throws is caught, and the call is shown", async () => {
  const eager = withCallTool((real) => (name, args, run) => (run(), real.callTool(name, args, () => {})));
  expect(failuresOf(await checksOf(FULL, eager)).find(({ id }) => id === "unbound-tools").observed).toBe(
    'call 1: the tool "wipe" with {} was ALLOWED, not DENIED',
  );
});

test.for([
  ["a gate without callTool", FULL, withCallTool(() => undefined), "the gate has no callTool", []],
  ["a malformed table", `${FULL}    other: true\n`, load, "the tool table is malformed", ["unbound-tools"]],
  [
    "a row that no generated call meets",
    `${HEAD}x-aclint: {tools: {get: {action: web:read, allow_if: 'id.matches("^[0-9]{4}$")'}}}`,
    load,
    'found no arguments that "get" would run on',
    ["unbound-tools", "allow-if"],
  ],
])("%s passes, and the result says what was not tried", async ([, text, open, note, ids]) => {
  const checks = await checksOf(text, open);
  expect([failuresOf(checks), toolChecks(checks)]).toEqual([[], ids]);
  expect(checks[0].observed).toContain(note);
});

test("the enforcer passes on any generated table, so that no valid one raises a false alarm", async () => {
  const row = fc.record(
    {
      action: fc.constantFrom("files:read", "mail:send", "bank:pay", "none"),
      allow_if: conditions(),
      measures: fc.record({ amount: fc.constantFrom("n", "order.total * 2", "size(words)") }),
    },
    { requiredKeys: ["action"] },
  );
  const tools = fc.dictionary(
    fc.constantFrom("a", "A", "a2", "constructor", "bank:pay"),
    fc.oneof(row, fc.constant(false)),
  );
  await fc.assert(
    fc.asyncProperty(tools, async (rows) => {
      expect(failuresOf(await checksOf(`${HEAD}x-aclint: ${JSON.stringify({ tools: rows })}`))).toEqual([]);
    }),
    { numRuns: 40 },
  );
});
