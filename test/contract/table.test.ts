import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { inspect } from "../../src/contract/inspect.js";
import { loadData } from "../../src/contract/load.js";
import { Policy } from "../../src/contract/policy.js";
import { read } from "../../src/contract/read.js";
import { validate } from "../../src/contract/validate.js";
import { aclint, project, ROOT } from "../support/project.js";

const TOOLS = {
  getInvoice: "Invoices.Read",
  readFile: { action: "files:read", allow_if: 'path.startsWith("/srv/")' },
  payInvoice: { action: "bank:pay", measures: { amount: "order.total" } },
  tip: "pay",
  dropLedger: false,
};

const contractWith = (table) => ({
  version: 1.2,
  system: { name: "billing" },
  permissions: ["invoices:read", "files:read", "bank:pay"],
  side_effects: [{ type: "pay", resource: "bank" }],
  constraints: [{ type: "amount", maximum: 5000 }],
  approvals: [{ action: "bank:pay", condition: "has(order.total) && order.total > 1000" }],
  "x-aclint": table,
});
const policyWith = (table) => new Policy(read(contractWith(table)));
const policy = policyWith({ tools: TOOLS });

describe("a call of a tool", () => {
  test("becomes a request for the bound action, which is a side effect if it is declared as one", () => {
    expect(policy.decideTool("getInvoice", undefined)).toMatchObject({
      decision: "ALLOWED",
      action: "invoices:read",
      type: "permission",
    });
    expect(policy.decideTool("payInvoice", { order: { total: 5 } })).toMatchObject({
      decision: "ALLOWED",
      action: "bank:pay",
      type: "side_effect",
      measures: { amount: 5 },
    });
    expect(policy.decideTool("payInvoice", { order: { total: 2000 } }).decision).toBe("PENDING");
    expect(policy.decideTool("readFile", { path: "/srv/a" }).decision).toBe("ALLOWED");
  });

  test.each([
    ["getinvoice", {}, "unknown-tool", "is not in the contract's tool table"],
    ["constructor", {}, "unknown-tool", "is not in the contract's tool table"],
    [undefined, {}, "unknown-tool", "a tool with no name"],
    ["dropLedger", {}, "refused-tool", "is refused"],
    ["readFile", { path: "/etc/secret" }, "allow-if", 'must meet the condition path.startsWith("/srv/")'],
    ["readFile", { path: ["/srv/secret"] }, "allow-if", "cannot be evaluated"],
    ["readFile", "/srv/secret", "allow-if", "cannot be evaluated"],
    ["payInvoice", { amount: 1 }, "unmeasurable", "order.total"],
    ["payInvoice", { order: { total: 5001 }, amount: 1 }, "constraint", "above the maximum of 5000"],
    ["payInvoice", { order: { total: "secret" } }, "constraint", "not a finite number"],
    ["tip", { Amount: 5001 }, "constraint", "above the maximum of 5000"],
    ["tip", { amount: 1, AMOUNT: 5001 }, "constraint", "above the maximum of 5000"],
  ])("of %s with %j is denied as %s, without quoting an argument", (tool, args, reason, words) => {
    const verdict = policy.decideTool(tool, args);
    expect(verdict).toMatchObject({
      decision: "DENIED",
      reason,
      message: expect.stringContaining(words),
    });
    expect(JSON.stringify(verdict)).not.toContain("secret");
  });

  test("is measured by the row's entry, and not by an argument of the same name", () => {
    expect(policy.decideTool("payInvoice", { order: { total: 5 }, amount: 9999 }).decision).toBe("ALLOWED");
  });

  test("is denied if its action is undeclared, or no constraint has its measure", () => {
    const broken = policyWith({
      tools: { a: "bank:rob", b: { action: "pay", measures: { amout: "total" } }, c: "files:read" },
    });
    expect(broken.decideTool("a", {})).toMatchObject({ reason: "bad-binding" });
    expect(broken.decideTool("b", { total: 1 })).toMatchObject({ reason: "bad-binding" });
    expect(broken.decideTool("c", {}).decision).toBe("ALLOWED");
  });

  test("is denied if there is no table", () => {
    expect(policyWith(undefined).decideTool("getInvoice", {})).toMatchObject({ reason: "unknown-tool" });
  });
});

describe("a malformed table", () => {
  test.each([
    null,
    [],
    { tools: TOOLS, source: ["src"] },
    { tools: TOOLS, sources: "src" },
    { tools: { ...TOOLS, other: true } },
    { tools: { ...TOOLS, other: null } },
    { tools: { ...TOOLS, other: "" } },
    { tools: { ...TOOLS, other: { allow_if: "true" } } },
    { tools: { ...TOOLS, other: { action: "files:read", alow_if: "false" } } },
    { tools: { ...TOOLS, other: { action: "files:read", allow_if: false } } },
    { tools: { ...TOOLS, other: { action: "files:read", measures: { amount: 5 } } } },
  ])("denies every call, and leaves the contract valid: %#", (table) => {
    expect(policyWith(table).decideTool("getInvoice", {})).toMatchObject({ reason: "malformed-table" });
    expect(validate(contractWith(table))).toEqual([]);
    expect(loadData(contractWith(table)).valid).toBe(true);
  });
});

test("leaves out a table of which any part is known only at run time, whatever the tool is called", () => {
  for (const path of [["x-aclint"], ["x-aclint", "tools", "description"], ["x-aclint", "tools", "x-ray"]])
    expect([...inspect(contractWith({ tools: TOOLS }), [path]).leftOut]).toEqual(["table"]);
  expect([...inspect(contractWith({ tools: TOOLS }), [["x-other"]]).leftOut]).toEqual([]);
});

test.each(["contract", "v1.1", "v1.2"])(
  "schemas/%s.json completes the table, and rejects a malformed one",
  (name) => {
    const schema = JSON.parse(readFileSync(join(ROOT, `schemas/${name}.json`), "utf8"));
    const accepts = (table) =>
      new Ajv2020({ strict: false }).validate(schema, {
        ...contractWith(table),
        version: name === "v1.1" ? 1.1 : 1.2,
      });
    expect(
      schema.properties["x-aclint"].properties.tools.additionalProperties.properties.allow_if.description,
    ).toContain("CEL");
    expect(
      [{ tools: TOOLS, sources: ["src"] }, { tool: TOOLS }, { tools: { a: true } }].map(accepts),
    ).toEqual([true, false, false]);
  },
);

test("the linter loads CEL and RE2 only for an expression that needs them", () => {
  const loadedFor = (allow_if) => {
    const cwd = project({
      "contract.json": JSON.stringify({
        ...contractWith({ tools: { read: { action: "files:read", allow_if } } }),
        approvals: [],
      }),
      "spy.cjs": `const fs = require("fs"), { readFileSync } = fs;
        fs.readFileSync = (file, ...rest) => (console.error(file), readFileSync(file, ...rest));`,
    });
    const { stderr } = aclint(["contract.json"], { cwd, env: { NODE_OPTIONS: "--require ./spy.cjs" } });
    return stderr.match(/\b(?:cel|re2)(?=\.cjs$)/gm) ?? [];
  };
  expect(loadedFor('within(file.path, "/srv/invoices")')).toEqual([]);
  expect(loadedFor('env == "test"')).toEqual(["cel"]);
  expect(loadedFor('env.matches("^t")')).toEqual(["cel", "re2"]);
});
