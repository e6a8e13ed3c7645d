import { expect, test } from "vitest";
import { lintFiles } from "../../lib/index.js";
import { CLEAN } from "../support/contracts.js";
import { project } from "../support/project.js";

async function messages(files, table, more = "", tests = "") {
  const contract = `${CLEAN}side_effects: [shop:pay]\n${more}\nx-aclint: { sources: [src], tools: { ${table} }, tests: [${tests}] }`;
  const { findings } = await lintFiles([], { cwd: project({ ...files, "contract.yaml": contract }) });
  expect(findings.filter(({ rule }) => /^AC(?:00[01]|90[125])/.test(rule))).toEqual([]);
  return findings.filter(({ rule }) => rule === "AC909").map(({ message, help }) => `${message}; ${help}`);
}

const script = (schema, others = "") => ({
  "src/a.ts": `import { jsonSchema, streamText, tool } from "ai";
import { z } from "zod";
import { shared } from "elsewhere";
const base = z.object({ amount: z.number() });
streamText({ tools: { pay: tool({ ${schema && `inputSchema: ${schema}`} }), ${others} } });`,
});
const python = (signature, before = "") => ({
  "src/a.py": `from mcp.server.fastmcp import FastMCP\nfrom pydantic import BaseModel, Field\nmcp = FastMCP("a")\n${before}\n@mcp.tool()\ndef pay(${signature}): ...`,
});
const saved = (schema) => ({
  "src/tools.json": JSON.stringify({ tools: [{ name: "pay", inputSchema: { type: "object", ...schema } }] }),
});
const ROW = "pay: { action: shop:pay, allow_if: total < 5 }";

test.each([
  script("base"),
  script("base.extend({ note: z.string() }).strict().describe('x')"),
  script("z.object({})"),
  script("jsonSchema({ type: 'object', properties: { amount: {} } })"),
  python("amount: int"),
  python("order: Order", "class Order(BaseModel):\n    amount: int"),
  saved({ properties: { amount: {} } }),
])("a closed schema is known to lack the argument: %j", async (files) => {
  expect(await messages(files, ROW)).toEqual([
    expect.stringMatching(/^the allow_if names the argument "total", which "pay" does not take/),
  ]);
});

test.each([
  script(""),
  script("shared"),
  script("base.extend({ total: z.number() })"),
  script("base.extend(shared.shape)"),
  script("base.merge(shared)"),
  script("base.passthrough()"),
  script("base.transform(rename)"),
  script("z.object({ ...shared, amount: z.number() })"),
  script("z.object({ [key()]: z.number() })"),
  script("z.looseObject({})"),
  python("amount: int, **more"),
  python("amount: int, *, total: int = 0"),
  python('amount: int = Field(alias="total")'),
  python("order: Order", "class Order(BaseModel):\n    total: int"),
  saved({}),
  saved({ properties: { amount: {} }, additionalProperties: true }),
  saved({ properties: { amount: {} }, allOf: [{ $ref: "#/x" }] }),
])("one that may take it is left alone: %j", async (files) => {
  expect(await messages(files, ROW)).toEqual([]);
});

test("measures and conditions are checked, and CEL's own names are no arguments", async () => {
  const row =
    "pay: { action: shop:pay, measures: { spend: args.amuont }, allow_if: \"[1].all(n, n < amount) && type(amount) != string && user() != ''\" }";
  const more =
    "constraints: [{ type: spend, maximum: 5 }]\napprovals: [{ action: shop:pay, condition: order.total > 1 }]";
  expect(await messages(script("base"), row, more)).toEqual([
    'the condition names the argument "order", which "pay" does not take, so a call that needs it is held; "pay" takes "amount"',
    'the measure "spend" names the argument "amuont", which "pay" does not take, so a call that needs it is denied; did you mean "amount"?',
  ]);
});

test("has() lets one condition serve two tools, if one of them takes the argument", async () => {
  const files = script("base", "tip: tool({ inputSchema: z.object({}) })");
  const under = (condition) =>
    messages(
      files,
      "pay: shop:pay, tip: shop:pay",
      `approvals: [{ action: shop:pay, condition: "${condition}" }]`,
    );
  expect(await under("has(args.amount) && amount > 5")).toEqual([]);
  expect(await under("amount > 5")).toEqual([expect.stringContaining('which "tip" does not take')]);
  expect(await under("has(args.force)")).toEqual([]);
  expect(await under("has(args.amuont)")).toEqual([
    expect.stringContaining('which "pay" and "tip" do not take, so it never sees one'),
  ]);
});

test("a typo in a test is reported, and an argument that is meant to be odd is not", async () => {
  const tests =
    "{ tool: pay, args: { amout: 5, smuggled: 1 }, expect: allowed }, { tool: pya, expect: denied }, { tool: wipe, expect: denied }";
  expect(await messages(script("base"), "pay: shop:pay", "", tests)).toEqual([
    expect.stringMatching(/the argument "amout".*did you mean "amount"/),
    expect.stringMatching(/the tool "pya".*did you mean "pay"/),
  ]);
});
