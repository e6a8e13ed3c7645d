import { expect, test } from "vitest";
import { plainName } from "../../src/agents/code/javascript/specifiers.js";
import { json, listed } from "../support/tools.js";

/** The names of the tools that one file's agent is given, and the reasons of its open places. */
async function foundFrom(file, files) {
  const { tools, open } = await listed(files, [file]);
  return [...tools.map(({ name }) => name), ...open.map(({ reason }) => reason)];
}

const KIT = 'import { tool } from "ai";\nexport const all = { peek: tool({ execute() {} }) };';
const chat = (kit, sdk = "ai") =>
  `import { streamText } from "${sdk}";\nimport { all } from "${kit}";\nstreamText({ tools: all });`;
const web = (version) => ({ "web/package.json": json({ dependencies: { kit: version } }) });
const member = { "libs/kit/package.json": json({ name: "kit", exports: { import: "./dist/all.js" } }) };
const aliases = (include) =>
  json({ include, compilerOptions: { paths: { kit: ["./libs/kit/src/all.ts"] } } });
const references = json({ references: [{ path: "./tsconfig.web.json" }, { path: "." }] });

const fromScript = (files, specifier = "kit") =>
  foundFrom("web/chat.ts", { "web/chat.ts": chat(specifier), "libs/kit/src/all.ts": KIT, ...files });

test.each([
  ["pnpm's workspace", { "pnpm-workspace.yaml": "packages:\n  - libs/*", ...member, ...web("1.0.0") }],
  ["Yarn's workspace", { "package.json": json({ workspaces: { packages: ["./libs/kit/"] } }), ...member }],
  [
    "a path",
    { "libs/kit/package.json": json({ name: "other", main: "src/all.ts" }), ...web("file:../libs/kit") },
  ],
  ["a referenced tsconfig", { "tsconfig.json": references, "tsconfig.web.json": aliases(["web/**/*.ts"]) }],
  ["deno.jsonc", { "deno.jsonc": '{ /* ours */ "imports": { "kit": "./libs/kit/src/all.ts" } }' }],
  [
    "Deno's importMap",
    {
      "web/deno.json": json({ importMap: "../libs/map.json" }),
      "libs/map.json": json({ imports: { "kit/": "./kit/src/" } }),
    },
    "kit/all.ts",
  ],
  [
    "Deno's workspace",
    {
      "deno.json": json({ workspace: ["./libs/kit"] }),
      "libs/kit/deno.json": json({ name: "@depot/kit", exports: "./src/all.ts" }),
    },
    "jsr:@depot/kit@1",
  ],
])("an import is followed through %s", async (_, files, specifier?) => {
  expect(await fromScript(files, specifier)).toEqual(["peek"]);
});

test.each([
  [
    "a package outside the workspace",
    { "package.json": json({ workspaces: ["libs/*", "!libs/kit"] }), ...member, ...web("^1") },
  ],
  ["a tsconfig for other files", { "tsconfig.json": references, "tsconfig.web.json": aliases(["libs"]) }],
])("an import is not followed into %s", async (_, files) => {
  expect(await fromScript(files)).toEqual(["the tools are worked out at run time"]);
});

test.each([
  ["deno.json", { imports: { sdk: "npm:ai@6", "sdk/": "npm:/ai@6/" } }],
  ["package.json", { dependencies: { sdk: "npm:ai@^6" } }],
])("a framework is known under an alias in %s", async (name, manifest) => {
  const files = { [name]: json(manifest), "chat.ts": chat("./kit.ts", "sdk"), "kit.ts": KIT };
  expect(await foundFrom("chat.ts", files)).toEqual(["peek"]);
});

test.each([
  ["npm:@openai/agents@^0.2/realtime", "@openai/agents/realtime"],
  ["jsr:@depot/kit@1", "@depot/kit"],
  ["https://esm.sh/v135/ai@6.0.1?target=deno", "ai"],
  ["https://cdn.jsdelivr.net/npm/ai@6/+esm", "ai"],
  ["https://example.com/ai@6", "https://example.com/ai@6"],
  ["node:fs", "fs"],
])("%s is %s", (specifier, name) => {
  expect(plainName(specifier)).toBe(name);
});

test.each([
  ["uv", "pyproject.toml", '[tool.uv.sources]\nkit = { path = "../libs/kit", editable = true }'],
  ["Poetry", "pyproject.toml", '[tool.poetry.group.main.dependencies]\nkit = { path = "../libs/kit" }'],
  ["PDM", "pyproject.toml", '[project]\ndependencies = ["kit @ file:///${PROJECT_ROOT}/../libs/kit"]'],
  ["Pipenv", "Pipfile", '[packages]\nkit = { path = "../libs/kit" }'],
  ["pip", "requirements.txt", "google-adk\r\n-e ../libs/kit[all]\r\n"],
])("a path dependency of %s is followed", async (_, name, manifest) => {
  const found = await foundFrom("desk/agent.py", {
    [`desk/${name}`]: manifest,
    "desk/agent.py":
      'from google.adk.agents import Agent\nfrom kit import ALL\nAgent(name="desk", tools=ALL)',
    "libs/kit/pyproject.toml": "",
    "libs/kit/kit/__init__.py": "def peek(): pass\nALL = [peek]",
  });
  expect(found).toEqual(["peek"]);
});
