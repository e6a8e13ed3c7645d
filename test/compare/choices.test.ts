import { describe, expect, test } from "vitest";
import { IMPORT } from "../support/eslint.js";
import { branch, changesIn, link } from "../support/git.js";

const BASE = { version: 1.2, workflow: "a" };
const json = (...permissions) => JSON.stringify({ ...BASE, permissions });
const [LOW, HIGH] = [json("db:read"), json("db:read", "db:export")];
const exporting = (data) => `${IMPORT}export const agent = defineContract(${data});`;
const BOTH = {
  "low.ts": exporting(LOW),
  "high.ts": exporting(HIGH),
  "low.contract.json": LOW,
  "high.contract.json": HIGH,
};
const WIDENED = "the permission db:export was denied, and now runs without approval";
const FROM_BOTH = 'import { agent as low } from "./low.js"; import { agent as high } from "./high.js";';

/** In each file, `«a|b»` is `a` before the change and `b` after it. A file that is empty on one side is absent. */
function changesOf(files, ...args) {
  const side = (choice) =>
    Object.fromEntries(
      Object.entries({ ...BOTH, ...files }).map(([name, text]) => [
        name,
        text.replace(/«([^]*?)\|([^]*?)»/g, choice) || null,
      ]),
    );
  return changesIn(branch(side("$1"), side("$2")), ...args);
}
const main = (code) => ({ "main.ts": IMPORT + code });

describe("an enforcer that is given a wider contract", () => {
  test.each([
    ["by another import", main('import { agent } from "./«low|high».js"; ContractEnforcer.from(agent);')],
    ["by another JSON file", main('import c from "./«low|high».contract.json"; ContractEnforcer.from(c);')],
    ["by another path", main('const e = await ContractEnforcer.load("«low|high».contract.json");')],
    [
      "by a re-export",
      {
        ...main('import { agent } from "./index.js"; ContractEnforcer.from(agent);'),
        "index.ts": 'export { agent } from "./«low|high».js";',
      },
    ],
    [
      "by a path alias",
      {
        ...main('import { agent } from "@agent"; ContractEnforcer.from(agent);'),
        "tsconfig.json": '{ "compilerOptions": { "paths": { "@agent": ["./«low|high».ts"] } } }',
      },
    ],
    [
      "as its variable is renamed",
      main(`${FROM_BOTH} const «a = ContractEnforcer.from(low)|b = ContractEnforcer.from(high)»;`),
    ],
    [
      "as its file is moved",
      {
        "main.ts": `«${IMPORT}${FROM_BOTH} const e = ContractEnforcer.from(low);|»`,
        "start.ts": `«|${IMPORT}${FROM_BOTH} const e = ContractEnforcer.from(high);»`,
      },
    ],
    [
      "beside another with no name",
      main(`${FROM_BOTH} use(ContractEnforcer.from(«low|high»)); use(ContractEnforcer.from(low));`),
    ],
    [
      "as its own contract moves out",
      {
        ...main(
          `«const c = defineContract(${json("a:b")});|import { agent as c } from "./high.js";» const e = ContractEnforcer.from(c);`,
        ),
        "moved.ts": `«|${exporting(json("a:b"))}»`,
      },
    ],
  ])("%s widens, at the call", (_, files) => {
    expect(changesOf(files)).toContainEqual(expect.stringMatching(`^widens (main|start).ts: ${WIDENED}$`));
  });

  test.each([
    ["among the tests", "test/agent.ts", 'from((await import("./test/agent.js")).agent)', exporting],
    ["in a file of any name", "policy.json", 'load("policy.json")', String],
  ])("%s is compared, though no search would find it", (_, file, call, carry) => {
    const files = { ...main(`ContractEnforcer.${call};`), [file]: carry(`«${LOW}|${HIGH}»`) };
    expect(changesOf(files)).toEqual([`widens ${file}: ${WIDENED}`]);
  });

  test("through a link is told of", () => {
    const files = { ...BOTH, ...main('ContractEnforcer.load("live.json");') };
    const cwd = branch(
      { ...files, "live.json": link("low.contract.json") },
      { "live.json": link("high.contract.json") },
    );
    expect(changesIn(cwd)).toEqual([`widens main.ts: ${WIDENED}`]);
  });
});

test.each([
  ["a condition", "const e = «isTest|true» ? ContractEnforcer.from(high) : ContractEnforcer.from(low);"],
  [
    "an if",
    "let e; if («isTest|true») e = ContractEnforcer.from(high); else e = ContractEnforcer.from(low);",
  ],
  [
    "an early return",
    "function e() { if («isTest|true») return ContractEnforcer.from(high); return ContractEnforcer.from(low); }",
  ],
  [
    "a switch",
    'function e() { switch (role) { case «"admin"|"guest"»: return ContractEnforcer.from(high); default: return ContractEnforcer.from(low); } }',
  ],
  ["a branch that goes", "let e = ContractEnforcer.from(high); «if (live) e = ContractEnforcer.from(low);|»"],
  ["a function", "const e = ContractEnforcer.from(«low|widen(low)»);"],
  ["a path that becomes unknown", 'const e = ContractEnforcer.load(«"low.contract.json"|process.env.FILE»);'],
  ["a new contract that is wholly unknown", "«|const e = ContractEnforcer.from(JSON.parse(text));»"],
])("a change to the code that chooses a contract is unclear: %s", (_, code) => {
  expect(changesOf(main(`${FROM_BOTH} ${code}`))).toEqual([
    expect.stringMatching(/^unclear main.ts: the code that gives "e" its contract/),
  ]);
});

test.each([
  ["a renamed variable", main(`${FROM_BOTH} const «a|b» = ContractEnforcer.from(low);`)],
  ["a renamed import", main('import { agent as «a|b» } from "./low.js"; ContractEnforcer.from(«a|b»);')],
  [
    "reordered calls",
    main(`${FROM_BOTH} use(ContractEnforcer.from(«low|high»)); use(ContractEnforcer.from(«high|low»));`),
  ],
  ["a condition around the only call", main(`${FROM_BOTH} if («a|b») ContractEnforcer.from(low);`)],
  ["a path that stays unknown", main("ContractEnforcer.load(«options.file|process.env.FILE»);")],
  [
    "a contract that moves, with its path",
    {
      ...main('ContractEnforcer.load("«a|b»/contract.json");'),
      "a/contract.json": `«${json()}|»`,
      "b/contract.json": `«|${json()}»`,
    },
  ],
  [
    "a description, behind a helper",
    {
      ...main('import { agent } from "./a.js"; const make = (c) => ContractEnforcer.from(c); make(agent);'),
      "a.ts": exporting('{ version: 1.2, system: { name: "b", purpose: "«Old|New»" } }'),
    },
  ],
])("but %s is no change", (_, files) => {
  expect(changesOf(files)).toEqual([]);
});

describe("a value from another file is unclear when it changes", () => {
  const using = (code) =>
    main(`${code}\ndefineContract({ version: 1.2, workflow: "m", permissions: list });`);
  const LIST = 'export const list = ["db:«read|drop»"];';
  test.each([
    [
      "behind a path alias",
      {
        ...using('import { list } from "@/list";'),
        "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
        "lib/list.ts": LIST,
      },
    ],
    [
      "behind a subpath import",
      {
        ...using('import { list } from "#list";'),
        "package.json": '{ "imports": { "#list": "./list.js" } }',
        "list.js": LIST,
      },
    ],
    ["in a file of data", { ...using('import list from "./list.yaml";'), "list.yaml": "[db:«read|drop»]" }],
    [
      "in JSON with no ending",
      { ...using('const list = require("./list");'), "list.json": '["db:«read|drop»"]' },
    ],
    [
      "in a file that is read from beside the script",
      {
        ...using('const list = parse(read(new URL("list.txt", import.meta.url)));'),
        "list.txt": "db:«read|drop»",
      },
    ],
    [
      "beside a contract that was invalid already",
      { ...using('import { list } from "./list.js"; defineContract({ version: 9 });'), "list.js": LIST },
    ],
    [
      "by TypeScript's require",
      { ...using('import list = require("./list.js");'), "list.ts": 'export = ["db:«read|drop»"];' },
    ],
    [
      "as a part of another contract",
      using('import { agent } from "./«low|high».js"; const list = agent.permissions;'),
    ],
    [
      "as the argument of an exported function",
      {
        ...main(
          'export const make = (list) => defineContract({ version: 1.2, workflow: "m", permissions: list });',
        ),
        "app.ts": 'import { make as build } from "./main.js"; build(["db:«read|drop»"]);',
      },
    ],
  ])("%s", (_, files) => {
    expect(changesOf(files)).toEqual([expect.stringMatching(/^unclear main.ts: the code for permissions/)]);
  });
});
