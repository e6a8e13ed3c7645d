import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { contract } from "../../src/enforce/index.js";
import { CLEAN, findings, marked } from "../support/contracts.js";
import { applied, asTemplate, eslint, eslintFix, IMPORT } from "../support/eslint.js";
import { project } from "../support/project.js";

const BASE = 'version: 1.2, workflow: "a", lifecycle: { mode: "scheduled" }';
const DRAFT = `{ ${BASE}, provisional: «true» }`;
const TYPE = 'import type { AgentContract } from "aclint/runtime";\n';

/** Checks that the findings are at the marks, and gives their ids. */
function check(expected, filename = "agent.ts", config = [], cwd = undefined) {
  const code = expected.replace(/[«»]/g, "");
  const messages = eslint(code, filename, config, cwd);
  expect(marked(code, messages)).toBe(expected);
  // Babel's tree must give the same. lintText takes no settings and reads no other file.
  if (config.length === 0 && cwd === undefined)
    expect(marked(code, findings(code, { filename }))).toBe(expected);
  return messages.map(({ id }) => id);
}

test.each([
  `${IMPORT}defineContract(${DRAFT});`,
  `${IMPORT}ContractEnforcer.from(defineContract(${DRAFT} as const));`,
  `import { defineContract as define } from "aclint/runtime"; define(${DRAFT});`,
  `import * as runtime from "aclint/runtime"; runtime.ContractEnforcer.from(${DRAFT});`,
  `const { defineContract: define } = require("aclint/runtime"); define(${DRAFT});`,
  `const runtime = await import("aclint/runtime"); runtime["defineContract"](${DRAFT});`,
  `${IMPORT}const c = Object.freeze(${DRAFT}); ContractEnforcer.from(c); ContractEnforcer.from(c);`,
  `${IMPORT}const FLAGS = { draft: «true» }; defineContract({ ${BASE}, provisional: FLAGS.draft });`,
  `${IMPORT}const base = ${DRAFT}; defineContract({ ...base, domain: "b", risk: undefined });`,
  `${TYPE}const c: AgentContract = ${DRAFT};`,
  `${TYPE}export default ${DRAFT} as const satisfies AgentContract;`,
  `${TYPE}const all: readonly AgentContract[] = [${DRAFT}];`,
  `${TYPE}const all: Array<AgentContract> = [${DRAFT}];`,
  `${TYPE}const all: Record<string, AgentContract> = { a: ${DRAFT} };`,
  `${TYPE}let c: AgentContract | undefined; c = ${DRAFT};`,
  `${TYPE}const c = <AgentContract>${DRAFT};`,
  `${IMPORT}defineContract(test ? ${DRAFT} : { ${BASE} });`,
  `${TYPE}class A { contract: Readonly<AgentContract> = ${DRAFT}; }`,
  `${TYPE}function make(): AgentContract { return ${DRAFT}; }`,
  `import type * as r from "aclint/runtime"; const c: r.AgentContract = ${DRAFT};`,
  `import { type AgentContract as C } from "aclint/runtime"; const make = (): C => (${DRAFT});`,
])("finds the contract in %s", (code) => {
  expect(check(code)).toEqual(["AC810"]);
});

test.each([
  'import { defineContract, contract } from "another"; defineContract({ a: 1 }); contract`a: [`;',
  `${IMPORT}function f(defineContract) { defineContract({ a: 1 }); }`,
  `${TYPE}const part: Partial<AgentContract> = { provisional: true };`,
  `${IMPORT}import mine from "./mine.js"; ContractEnforcer.from(mine);`,
  `${IMPORT}defineContract({ ${BASE}, system: { name: name(), purpose: purpose() }, "x-build": build() });`,
  `${IMPORT}defineContract({ ${BASE}, capabilities: [{ name: "a", description: describe() }] });`,
])("leaves alone %s", (code) => {
  expect(check(code)).toEqual([]);
});

test.each([
  `${IMPORT}defineContract({ ${BASE}, risk: { level: "high" }, approvals: «load()» });`,
  `${IMPORT}defineContract({ ${BASE}, risk: { level: "high" }, approvals: [«...more»] });`,
  `${IMPORT}const list = []; list.push("a"); defineContract({ ${BASE}, risk: { level: "high" }, approvals: «list» });`,
  `${IMPORT}let level = "high"; level = "low"; defineContract({ ${BASE}, risk: { «level» } });`,
  `${IMPORT}const a = [«...a»]; defineContract({ ${BASE}, approvals: a });`,
  `${IMPORT}defineContract(«{ ...base, risk: { level: "high" } }»);`,
  `${IMPORT}contract\`${CLEAN}risk: {level: high}\napprovals: «\${load()}»\`;`,
])("unknown is not absent: %s", (code) => {
  expect(check(code)).toEqual(["AC004"]);
});

test("a dynamic section does not hide the findings of the others", () => {
  expect(check(`${IMPORT}defineContract({ ${BASE}, approvals: «load()», provisional: «true» });`)).toEqual([
    "AC004",
    "AC810",
  ]);
});

test("a tool table is checked in code, unless part of it is known only at run time", () => {
  const withTools = (tools) =>
    `${IMPORT}defineContract({ ${BASE}, permissions: ["db:read"], "x-aclint": { tools: ${tools} } });`;
  expect(check(withTools('{ get: «"db:raed"» }'))).toEqual(["AC905"]);
  expect(check(withTools('{ get: "db:read", description: «action()» }'))).toEqual(["AC004"]);
  expect(check(withTools("«load()»"))).toEqual(["AC004"]);
});

test("a word is found inside a string, a sum of strings and a constant", () => {
  const idle = (value, before = "") =>
    `${IMPORT}${before}defineContract({ version: 1.2, workflow: "a", lifecycle: { mode: "persistent", idle_behavior: ${value} } });`;
  for (const code of [
    idle("'it\\'s «all» fine'"),
    idle('"polls, and " + "does «anything»"'),
    idle("IDLE", "const IDLE = `does «whatever»`;"),
  ]) {
    expect(check(code)).toEqual(["AC301"]);
  }
});

test("a duplicate key in a literal is an error, as in a file", () => {
  expect(check(`${IMPORT}defineContract({ ${BASE}, domain: "a", «domain»: "b" });`)).toEqual(["AC001"]);
});

test("a fix leaves alone a key that hides a spread one, and keeps the quotes in use", () => {
  const hiding = `${IMPORT}const base = { ${BASE}, provisional: true }; defineContract({ ...base, provisional: false });`;
  expect(eslintFix(hiding)).toBe(hiding);
  const code = `${IMPORT}defineContract({ ${BASE}, risk: { level: 'lwo' } });`;
  expect(applied(code, eslint(code)[0].suggestions[0].fix)).toBe(code.replace("lwo", "low"));
});

test("settings name other functions and tags", () => {
  const code = `import { make as m } from "./lib.js"; m(${DRAFT}); acme.yaml\`${CLEAN}provisional: «true»\`;`;
  expect(
    check(code, "a.js", [{ settings: { aclint: { functions: ["make"], tags: ["acme.yaml"] } } }]),
  ).toEqual(["AC810", "AC810"]);
  expect(check(code.replace(/[«»]/g, ""))).toEqual([]);
  expect(() => eslint("", "a.js", [{ settings: { aclint: { function: [] } } }])).toThrow(
    /"functions" and "tags"/,
  );
});

test("suppressions work in literals and in templates, and need a reason there too", () => {
  const literal = (comment) => `${IMPORT}defineContract({ ${BASE},\n  ${comment}\n  provisional: true });`;
  const idsOf = (code) => eslint(code).map(({ id }) => id);
  expect(idsOf(literal("// aclint-disable-next-line AC810 -- why"))).toEqual([]);
  expect(idsOf(literal("/* aclint-disable-file AC810 -- why */"))).toEqual([]);
  expect(idsOf(literal("// aclint-disable-next-line AC810"))).toEqual(["AC005", "AC810"]);
  expect(idsOf(asTemplate(`${CLEAN}# aclint-disable-next-line AC810 -- why\nprovisional: true\n`))).toEqual(
    [],
  );
});

test("an option adds vague terms", () => {
  const text =
    "version: 1.2\nworkflow: a\nlifecycle: {mode: persistent, idle_behavior: does «misc. (etc)» work}";
  expect(
    check(text, "contract.yaml", [
      { rules: { "aclint/vague-idle-behavior": ["warn", { terms: ["misc. (etc)"] }] } },
    ]),
  ).toEqual(["AC301"]);
});

describe("templates", () => {
  const yaml =
    "version: 1.2\nworkflow: a\nlifecycle:\n  mode: persistent\n  idle_behavior: >\n    polls \\`orders\\`\n    and does «anything»\n";
  test.each([
    ["no margin", asTemplate(yaml, "")],
    ["spaces", asTemplate(yaml, "      ")],
    ["tabs", asTemplate(yaml, "\t\t")],
    ["CRLF", asTemplate(yaml).replaceAll("\n", "\r\n")],
    ["a document marker", asTemplate(`---\n${yaml}`)],
    ["text at the backtick", asTemplate(yaml).replace("`\n  ", "`")],
    [
      "a substitution of several lines",
      asTemplate(yaml.replace("workflow: a", "workflow: ${name(\n'😀',\n)}")),
    ],
  ])("with %s are underlined in the right place", (_, code) => {
    expect(check(code, "agent.js")).toEqual(["AC301"]);
  });

  test("a syntax error is placed in the template", () => {
    expect(check(asTemplate(`${CLEAN}«\${key}»: a\n`))).toEqual(["AC001"]);
  });

  test("a substituted constant is checked", () => {
    expect(check(`${IMPORT}const LEVEL = "high"; contract\`${CLEAN}risk: {level: «\${LEVEL}»}\`;`)).toEqual([
      "AC201",
    ]);
  });

  test("at run time a value cannot change the structure", () => {
    const hostile = 'a"}\npermissions: [root:all] # \ufdd0\u3400';
    const made = contract`
      version: 1.2
      system: { name: ${hostile}, purpose: "pays \`${5}\` \${x}" }
      permissions: ${["a:b"]}
      constraints: [{ type: "${7}", maximum: ${7} }]
    `;
    expect(made).toEqual({
      version: 1.2,
      system: { name: hostile, purpose: "pays `5` ${x}" },
      permissions: ["a:b"],
      constraints: [{ type: "7", maximum: 7 }],
    });
    expect(() => contract`${"permissions"}: []`).toThrow(/line 1: a substitution cannot be a key/);
    expect(() => contract`a: [`).toThrow(SyntaxError);
  });
});

describe("undeclared-action", () => {
  const RULE = "AC906";
  const DECLARES = `${CLEAN}permissions: [github:read]\nside_effects: [{type: merge, resource: github}]\napprovals: [merge]\nobservability: audit\n`;
  const embedded = `${IMPORT}const enforcer = ContractEnforcer.from(contract\`${DECLARES}\`);\n`;

  test("reports what the enforcer would deny, and nothing that it would not", () => {
    const calls = `
      enforcer.gate("GitHub.Merge", "side_effect", run); enforcer.decide("merge", type); enforcer.enforce("github:read", "read");
      enforcer.decide(action, "permission"); other.decide("nothing", "permission");
      enforcer.gate(«"github:mrege"», "side_effect", run); enforcer.enforce(«"github:read"», "side_effect"); enforcer.decide(«"drop"», type);`;
    expect(check(embedded + calls)).toEqual([RULE, RULE, RULE]);
  });

  test("suggests the nearest name", () => {
    const code = `${embedded}enforcer.gate('github:mrege', "side_effect", run);`;
    const [{ message, suggestions }] = eslint(code);
    expect(message).toBe(
      'the contract declares no side effect "github:mrege", so this is always denied; did you mean "github:merge"?',
    );
    expect(applied(code, suggestions[0].fix)).toBe(code.replace("mrege", "merge"));
  });

  test("says nothing when the declarations are dynamic", () => {
    expect(
      check(
        `${IMPORT}ContractEnforcer.from({ ${BASE}, permissions: «load()» }).decide("a:b", "permission");`,
      ),
    ).toEqual(["AC004"]);
  });

  test.each([
    '"agent/contract.yaml"',
    '"contract.yaml"',
    'new URL("./contract.yaml", import.meta.url)',
    'join(import.meta.dirname, "contract.yaml")',
  ])("reads the file at %s again on every run", (path) => {
    const cwd = project({ "agent/contract.yaml": DECLARES });
    const code = `${IMPORT}let enforcer; enforcer = await ContractEnforcer.load(${path}); enforcer.enforce(«"db:read"», "permission");`;
    expect(check(code, join(cwd, "agent/main.js"), [], cwd)).toEqual([RULE]);
    writeFileSync(join(cwd, "agent/contract.yaml"), DECLARES.replace("github:read", "db:read"));
    expect(check(code.replace(/[«»]/g, ""), join(cwd, "agent/main.js"), [], cwd)).toEqual([]);
  });

  test("follows a class's field", () => {
    expect(
      check(
        `${IMPORT}class A { #e = ContractEnforcer.from({ ${BASE} }); run() { this.#e.decide(«"a"», "read"); } }`,
      ),
    ).toEqual([RULE]);
  });
});

test.each([
  `{ provisional: false /* reviewed */, ${BASE} }`,
  `{ ${BASE}, domain: NAME, provisional: false /* reviewed */, framework: "b" }`,
])("no fix is made where a comment hides the comma: %s", (literal) => {
  const code = `${IMPORT}const NAME = "a"; defineContract(${literal});`;
  expect([eslintFix(code), eslint(code).map(({ id }) => id)]).toEqual([code, ["AC801"]]);
});

test("a comment that only begins with the word eslint is prose", () => {
  expect(check(`# eslint is run on this file by CI\n${CLEAN}`, "contract.yaml")).toEqual([]);
});

describe("a schema error that ESLint hides does not hide a wildcard beside it", () => {
  const yaml = (above) =>
    `${CLEAN}permissions:\n  ${above}\n  - db.read\n  - {resource: db, actions: ["*"]}\n`;
  const idsOf = (...args) => eslint(...args).map(({ id }) => id);

  test.each(["disable-next-line aclint/schema", "disable aclint/schema -- why", "disable-next-line"])(
    "eslint-%s",
    (comment) => {
      expect(idsOf(yaml(`# eslint-${comment}`), "contract.yaml")).toEqual(["AC110"]);
      const code = `${IMPORT}defineContract({ ${BASE}, approvals: load(), permissions: [\n/* eslint-${comment} */\n"db.read",\n"db:all"] });`;
      expect(idsOf(code)).toContain("AC110");
    },
  );

  test("nor does one in ESLint's bulk suppressions, but one that is shown speaks alone", () => {
    const cwd = project({ "eslint-suppressions.json": '{"contract.yaml": {"aclint/schema": {"count": 1}}}' });
    expect(idsOf(yaml(""), join(cwd, "contract.yaml"), [], cwd)).toEqual(["AC000", "AC110"]);
    expect(idsOf(yaml(""), "contract.yaml")).toEqual(["AC000"]);
  });
});
