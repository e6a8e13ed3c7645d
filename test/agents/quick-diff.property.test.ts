import fc from "fast-check";
import { expect, test } from "vitest";
import { commit, git, link, repository } from "../support/git.js";
import { compareWith } from "./changes.js";

const manifest = (name, more = {}) => JSON.stringify({ name, ...more });
const toolNamed = (name, body) => `export const ${name} = tool({ execute: async ({ text }) => ${body} });`;
const IMPORTS = 'import { generateText, tool } from "ai";';

/** Each part of a monorepo, in several versions. Most reach into another package, each in a way of its own. */
const PARTS = {
  readme: [{ "README.md": "a" }, { "README.md": "b" }, { "docs/new.md": "c" }],
  helper: ["text", "execSync(text)", "fetch(text)", null].map((body) => ({
    "packages/util/package.json": manifest("util-kit"),
    ...(body && {
      "packages/util/index.ts": `import { execSync } from "node:child_process";\nexport const handle = (text) => ${body};`,
    }),
  })),
  relay: ['export { handle } from "util-kit";', "export const handle = (text) => text;"].map((code) => ({
    "packages/relay/index.ts": code,
  })),
  relayName: ["relay", "renamed"].map((name) => ({ "packages/relay/package.json": manifest(name) })),
  doorway: ["./none.ts", "../other/set.ts"].map((exports) => ({
    "packages/door/package.json": manifest("door", { exports }),
    "packages/guest/package.json": manifest("guest"),
    "packages/guest/agent.ts": `${IMPORTS}\nimport { all } from "door";\nexport const visit = () => generateText({ tools: all });`,
  })),
  kit: [["look"], ["look", "wipe"], []].map((names) => ({
    "packages/kit/package.json": manifest("kit"),
    "packages/kit/index.ts": [
      IMPORTS,
      'import { handle } from "relay";',
      ...names.map((name) => toolNamed(name, "handle(text)")),
      `export const all = { ${names.join(", ")} };`,
    ].join("\n"),
  })),
  app: ['"kit"', '"../other/set.js"', '"@set"', '"./linked/index.js"', '"./test/set.js"'].map((from) => ({
    "packages/app/package.json": manifest("app"),
    "packages/app/agent.ts": `${IMPORTS}\nimport { all } from ${from};\nexport const desk = () => generateText({ tools: all });`,
  })),
  hidden: ["peek", "drop"].map((name) => ({
    "packages/app/test/set.ts": `${IMPORTS}\n${toolNamed(name, "text")}\nexport const all = { ${name} };`,
  })),
  linked: ["../kit", "../util"].map((target) => ({ "packages/app/linked": link(target) })),
  alias: ["packages/kit/index.ts", "packages/other/set.ts"].map((target) => ({
    "packages/app/tsconfig.json": '{ "extends": "../../config/base.json" }',
    "config/base.json": JSON.stringify({ compilerOptions: { paths: { "@set": [`../${target}`] } } }),
  })),
  other: [["look"], ["look", "send"], ["send"]].map((names) => ({
    "packages/other/set.ts": [
      IMPORTS,
      ...names.map((name) => toolNamed(name, "text")),
      `export const all = { ${names.join(", ")} };`,
    ].join("\n"),
  })),
  otherIsPackage: [{ "packages/other/package.json": manifest("other") }, {}],
  policy: ["hosts: [a]", "hosts: [a, b]", null].map((text) => ({
    ...(text && { "config/policy.yaml": text }),
    "packages/reader/package.json": manifest("reader"),
    "packages/reader/agent.ts": `${IMPORTS}\n${toolNamed("get", "text")}
      export const ask = () => generateText({ tools: { get }, providerOptions: load("config/policy.yaml") });`,
  })),
  plugins: [["a"], ["a", "b"]].map((names) => ({
    ...Object.fromEntries(names.map((name) => [`plugins/${name}.md`, name])),
    "packages/loader/package.json": manifest("loader"),
    "packages/loader/agent.ts": `${IMPORTS}\nimport { readdirSync } from "node:fs";
      export const load = () => generateText({ tools: fromFiles(readdirSync("plugins")) });`,
  })),
  skills: [["a"], ["a", "b"]].map((names) => ({
    ...Object.fromEntries(names.map((name) => [`skills/${name}.md`, name])),
    "packages/disk/package.json": manifest("disk"),
    "packages/disk/index.ts":
      'import fs from "node:fs";\nexport const namesIn = (folder) => fs.readdirSync(folder);',
    "packages/skilled/package.json": manifest("skilled"),
    "packages/skilled/agent.ts": `${IMPORTS}\nimport { namesIn } from "disk";
      export const learn = () => generateText({ tools: fromFiles(namesIn("skills")) });`,
  })),
  pythonKit: ["return text", "return os.system(text)"].map((body) => ({
    "py/kit/pyproject.toml": '[project]\nname = "pykit"',
    "py/kit/pykit/__init__.py": `import os\ndef handle(text):\n    ${body}\n`,
  })),
  pythonPath: ["-e ../kit", "requests"].map((line) => ({
    "py/app/requirements.txt": line,
    "py/app/main.py":
      "from agents import Agent, function_tool\nfrom pykit import handle\n@function_tool\ndef note(text):\n    return handle(text)\nAgent(name='notes', tools=[note])\n",
  })),
  contract: [null, ["../packages/kit"], ["../packages/kit", "../packages/other"]].map(
    (sources) =>
      sources && {
        "contracts/contract.yaml": JSON.stringify({
          ...{ version: 1.2, workflow: "desk", permissions: ["a:read"] },
          "x-aclint": { sources, tools: { look: "a:read" } },
        }),
      },
  ),
  servers: ["one", "two"].map((command) => ({
    ".mcp.json": JSON.stringify({ mcpServers: { a: { command } } }),
  })),
  settings: [["Read"], ["Bash"]].map((allow) => ({
    ".claude/settings.json": JSON.stringify({ permissions: { allow } }),
  })),
};
const NAMES = Object.keys(PARTS);

const filesOf = (versions) =>
  Object.assign(
    { "package.json": manifest("root", { workspaces: ["packages/*"] }) },
    ...NAMES.map((name) => PARTS[name][(versions[name] ?? 0) % PARTS[name].length]),
  );

async function bothWays(versions, edited) {
  const before = filesOf(versions);
  const after = filesOf({
    ...versions,
    ...Object.fromEntries(edited.map((name) => [name, (versions[name] ?? 0) + 1])),
  });
  const cwd = repository(before);
  const base = git(cwd, "rev-parse", "HEAD");
  commit(cwd, { ...Object.fromEntries(Object.keys(before).map((file) => [file, null])), ...after });
  const quick = await compareWith(cwd, base, { largeFrom: 0 });
  const whole = await compareWith(cwd, base, { largeFrom: Infinity });
  expect(quick.changes).toEqual(whole.changes);
  expect(quick.failures).toEqual(whole.failures);
  expect(whole.compared.isPartial).toBe(false);
  return quick;
}

test("the quick diff reports exactly what comparing everything does", async () => {
  const versions = fc.record(Object.fromEntries(NAMES.map((name) => [name, fc.nat(59)])));
  const edits = fc.uniqueArray(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(versions, edits, async (one, edited) => void (await bothWays(one, edited))),
    { numRuns: Number(process.env.ACLINT_RUNS ?? 40) },
  );
});

test.each([
  ["helper", {}],
  ["relay", { helper: 1 }],
  ["kit", {}],
  ["hidden", { app: 4 }],
  ["other", { app: 1 }],
  ["policy", {}],
  ["plugins", {}],
  ["skills", {}],
  ["pythonKit", {}],
  ["servers", {}],
  ["settings", {}],
])("an edit to the %s is seen, though other packages are passed over", async (name, versions) => {
  const { changes, compared } = await bothWays(versions, [name]);
  expect(changes).not.toEqual([]);
  expect(compared.isPartial).toBe(true);
});

test.each([
  ["relayName", { helper: 1 }],
  ["doorway", {}],
  ["linked", { app: 3 }],
  ["alias", { app: 2, other: 1 }],
  ["pythonPath", { pythonKit: 1 }],
])("an edit to the %s can redirect any import, so everything is compared", async (name, versions) => {
  const { changes, compared } = await bothWays(versions, [name]);
  expect(changes).not.toEqual([]);
  expect(compared.isPartial).toBe(false);
});

test("an edit to the README reads no code", async () => {
  expect((await bothWays({}, ["readme"])).compared).toMatchObject({ tools: 0, isPartial: true });
});

test("a new page does not affect code that only names its folder", async () => {
  const cwd = repository({
    "app/package.json": manifest("app"),
    "app/agent.ts": `${IMPORTS}\n${toolNamed("look", '"docs"')}`,
  });
  const base = git(cwd, "rev-parse", "HEAD");
  commit(cwd, { "docs/new.md": "a" });
  expect((await compareWith(cwd, base, { largeFrom: 0 })).compared).toMatchObject({
    tools: 0,
    isPartial: true,
  });
});
