import fc from "fast-check";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { additionsFor, withAdditions } from "../../src/agents/update.js";
import { proposalsFor } from "../../src/agents/proposals.js";
import { parseSource } from "../../src/carriers/index.js";
import { Policy } from "../../src/contract/policy.js";
import { read } from "../../src/contract/read.js";
import { aiAgent } from "../support/agents.js";
import { aclint, project } from "../support/project.js";

const AGENT = {
  "src/agent.ts": aiAgent("getOrder: tool({})", "listOrders: tool({})", "deleteOrder: tool({})"),
};

const CONTRACT = `# Ours.
version: 1.2
system: { name: shop }
lifecycle: { mode: request-response }
permissions:
- shop:get_order   # the first

# Nothing yet.
side_effects: []
observability: { level: audit }
risk: { level: high }
x-aclint:
  sources: [src]
  tools:
    getOrder:
      action: shop:get_order # stays here
`;

function update(contract, { file = "contract.yaml", args = [], files = {} } = {}) {
  const cwd = project({ ...AGENT, [file]: contract, ...files });
  const run = () => ({
    ...aclint(["init", "--update", file, ...args], { cwd }),
    text: readFileSync(join(cwd, file), "utf8"),
  });
  return { cwd, run };
}

function isSubsequence(old, text) {
  let at = 0;
  for (const character of text) if (old.startsWith(character, at)) at += character.length;
  return at === old.length;
}

test("it binds the new tools, holds the destructive one, and a second run changes nothing", () => {
  const { cwd, run } = update(CONTRACT);
  const { status, stderr, text } = run();
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/"deleteOrder".*needs an approval\n.*added 2 tools/),
  ]);
  expect(text).toBe(
    CONTRACT.replace("first\n", "first\n- shop:list_orders\n").replace(
      "[]",
      "[{ type: delete_order, resource: shop, irreversible: true }]",
    ) +
      "    listOrders: shop:list_orders\n    deleteOrder: shop:delete_order\napprovals:\n  - action: shop:delete_order\n",
  );
  expect(aclint([], { cwd }).stdout).toMatch(/no findings\n$/);
  expect(run()).toMatchObject({ status: 0, text, stderr: "aclint: contract.yaml lacks no tool\n" });
});

test("it uses an action that was declared for the tool, with its approver", () => {
  const contract = CONTRACT.replace(
    "[]",
    "[orders:delete_order]\napprovals: [{ action: orders:delete_order, approver: legal }]",
  );
  const { approvals, side_effects, "x-aclint": table } = parse(update(contract).run().text);
  expect([side_effects, approvals]).toEqual([
    ["orders:delete_order"],
    [{ action: "orders:delete_order", approver: "legal" }],
  ]);
  expect(table.tools.deleteOrder).toBe("orders:delete_order");
});

const DATA = parse(CONTRACT);
const VERSION_1 = `version: 1
workflow: shop
inputs: []
outputs: []
permissions:
  - shop: get_order
side_effects: []
approval_points: []
recovery_strategy: stop
replay_semantics: idempotent
dependencies: []
state: none
observability: [every call]
`;

test.each([
  ["a BOM and CRLF", `\ufeff${CONTRACT.replaceAll("\n", "\r\n")}`],
  ["no last line break", CONTRACT.trimEnd()],
  ["document markers", `---\n${CONTRACT}...\n`],
  ["an empty tools key", CONTRACT.replace(/ {2}tools:[^]*/, "  tools: # to do\n")],
  ["an empty list's key", CONTRACT.replace(" []", "")],
  ["an anchor that nothing repeats", CONTRACT.replace("permissions:", "permissions: &reads")],
  [
    "a merged map",
    `x-base: &base { getOrder: shop:get_order }\n${CONTRACT.replace(/ {4}getOrder:[^]*/, "    <<: *base\n")}`,
  ],
  ["a block scalar at the end", `${CONTRACT}x-note: |\n  some\n  text\n`],
  [
    "a list of several lines in brackets",
    CONTRACT.replace(/permissions:\n.*/, "permissions: [\n  shop:get_order # first\n  ]"),
  ],
  ["listed resources", `${CONTRACT}resources: [mail]\n`],
  ["JSON", JSON.stringify(DATA, null, "\t"), { file: "contract.json" }],
  ["JSON on one line", JSON.stringify(DATA), { file: "contract.json" }],
  [
    "code",
    `import { defineContract } from "aclint/runtime";\nexport default defineContract(${JSON.stringify(DATA, null, 2).replace(/\n}$/, ",\n}")});\n`,
    { file: "contract.ts" },
  ],
  [
    "a template",
    `import { contract } from "aclint/runtime";\nexport default contract\`\n${CONTRACT.replace(/^/gm, "  ")}\`;\n`,
    { file: "contract.ts" },
  ],
  ["version 1, and no table", VERSION_1, { args: ["--from", "src"] }],
])("it only inserts, with %s", (_, contract, options) => {
  const { cwd, run } = update(contract, options);
  const { status, stderr, text } = run();
  expect([status, stderr]).toEqual([0, expect.stringContaining("added")]);
  expect(isSubsequence(contract, text)).toBe(true);
  expect(/\r\n/.test(contract) ? text.match(/(?<!\r)\n/) : null).toBeNull();
  const { findings } = JSON.parse(aclint(["--format", "json"], { cwd }).stdout);
  expect(findings.filter(({ rule }) => /^AC(?:00[01]|112|302|9)/.test(rule))).toEqual([]);
  expect(run()).toMatchObject({ status: 0, text });
});

test.each([
  [
    "a list that an alias shares",
    CONTRACT.replace("side_effects: []", "side_effects: &none []\napprovals: *none"),
    "side_effects is shared",
  ],
  ["a source that is gone", CONTRACT.replace("[src]", "[src, lib]"), '"lib" does not exist'],
  ["no sources", CONTRACT.replace("  sources: [src]\n", ""), "--from PATH"],
  ["a syntax error", `${CONTRACT}  - x`, "line 17"],
  ["a malformed table", CONTRACT.replace("action:", "acton:"), "action"],
])("it writes nothing, with %s", (_, contract, reason) => {
  expect(update(contract).run()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(reason),
    text: contract,
  });
});

test("it leaves a read-only file alone, and makes none that is missing", () => {
  const { cwd, run } = update(CONTRACT);
  chmodSync(join(cwd, "contract.yaml"), 0o444);
  expect(run()).toMatchObject({ status: 2, stderr: expect.stringContaining("read-only"), text: CONTRACT });
  expect(aclint(["init", "--update", "other.yaml"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("cannot read"),
  });
});

test("any name is bound as it is, in any layout, and no byte is lost", () => {
  const names = fc.uniqueArray(
    fc.oneof(
      fc.string({ unit: "grapheme", minLength: 1 }),
      fc.constantFrom("no", "a: b", "# c", "1", "<<", "a,b]", "__proto__", "a:1"),
    ),
    { minLength: 1, maxLength: 4 },
  );
  const layouts = fc.record({
    indent: fc.integer({ min: 2, max: 5 }),
    indentSeq: fc.boolean(),
    collectionStyle: fc.constantFrom("any", "flow"),
    lineWidth: fc.constantFrom(20, 0),
  });
  const parseYaml = (text) => parseSource(text, "contract.yaml");
  fc.assert(
    fc.property(names, layouts, (tools, layout) => {
      const source = parseYaml(stringify(DATA, layout));
      const contract = read(source.documents[0].value);
      const proposals = proposalsFor(
        tools.map((name) => ({ name, effect: "destructive" })),
        contract,
      );
      const text = withAdditions(source, 0, additionsFor(contract, proposals, []), parseYaml);
      expect(isSubsequence(source.text, text)).toBe(true);
      const policy = new Policy(read(parseYaml(text).documents[0].value));
      expect(tools.map((tool) => policy.decideTool(tool, {}).decision)).toEqual(tools.map(() => "PENDING"));
    }),
  );
});
