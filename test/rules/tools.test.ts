import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lintFiles, lintText } from "../../lib/index.js";
import { RULES } from "../../rules/index.js";
import plugin from "../../src/hosts/eslint/index.js";
import { aiAgent } from "../support/agents.js";
import { CLEAN } from "../support/contracts.js";
import { codeBlocks } from "../support/docs.js";
import { eslint, IMPORT } from "../support/eslint.js";
import { repository } from "../support/git.js";
import { aclint, project, writeFiles } from "../support/project.js";
import { settings, toolList, workflow } from "../support/tools.js";

const contract = (tools = "", sources = "src") => `${CLEAN}permissions: [orders:read]
side_effects: [orders:note]
observability: audit
x-aclint:
  sources: [${sources}]
  tools: { ${tools} }
`;
const agent = (...tools) => ({ "src/agent.ts": aiAgent(...tools) });

const lint = async (files) => (await lintFiles([], { cwd: project(files) })).findings;
const found = async (files) => (await lint(files)).map(({ rule, file, line }) => `${rule} ${file}:${line}`);

describe.each(RULES.filter(({ needsSources }) => needsSources))("$id $name", ({ id, name, page }) => {
  test("has a page whose bad example has only this finding, and whose good one has none", async () => {
    expect(page.startsWith(`# ${id} ${name}\n`)).toBe(true);
    const idsIn = async (heading) => {
      const [source, yaml] = codeBlocks(page).filter((block) => block.heading === heading);
      const files = { [/\S+ (\S+)/.exec(source.code)[1]]: source.code, "contract.yaml": yaml.code };
      return (await lint(files)).map(({ rule }) => rule);
    };
    expect([await idsIn("Bad"), await idsIn("Good")]).toEqual([[id], []]);
  });

  test("is no ESLint rule, and its suppression is not unused where it cannot run", () => {
    expect(plugin.rules).not.toHaveProperty(name);
    const text = `# aclint-disable-file ${id} -- known\n${contract()}`;
    expect([lintText(text).findings, eslint(text, "contract.yaml")]).toEqual([[], []]);
  });
});

test("a tool that the table lacks is shown in the code, with the table and the lines to add", () => {
  const cwd = project({ "contract.yaml": contract(), ...agent("runShell: tool({})") });
  expect(aclint([], { cwd })).toMatchObject({ status: 1, stderr: "" });
  expect(aclint([], { cwd }).stdout).toMatchInlineSnapshot(`
    "error[AC901]: the tool "runShell" is not in the contract of a
     --> src/agent.ts:5:5
      |
    5 |     runShell: tool({})
      |     ^^^^^^^^
     --> contract.yaml:9:3
      |
    9 |   tools: {  }
      |   ----- its tools are listed here
      = help: it looks destructive ("shell"); \`aclint init --update\` adds \`a:run_shell\` to side_effects and approvals, and \`runShell: a:run_shell\` to the tools; or refuse it with \`runShell: false\`

    2 files checked: 1 error
    "
  `);
  expect(aclint(["validate"], { cwd }).status).toBe(0);
});

const REMOTE = { "src/.mcp.json": settings({ db: { url: "https://example.com" } }) };
const GUARDED = {
  "src/.mcp.json": settings({
    db: { command: "npx", args: "aclint mcp run --contract c.yaml -- db".split(" ") },
  }),
};

test.each([
  [
    "a name in another case",
    "getorder: orders:read",
    agent("getOrder: tool({})"),
    ["AC902 contract.yaml:9", "AC901 src/agent.ts:5"],
  ],
  ["a refused tool that is absent", "gone: false", agent(), []],
  ["a test's tool", "", { ...agent(), "src/agent.test.ts": aiAgent("fake: tool({})") }, []],
  ["a tool outside the sources", "", { ...agent(), "other/agent.ts": aiAgent("x: tool({})") }, []],
  ["a saved list", "", { "src/a.json": toolList("x") }, ["AC901 src/a.json:4"]],
  ["a workflow", "", { "src/a.json": workflow({ Post: ["slack"] }) }, ["AC901 src/a.json:6"]],
  ["an open place, which may hold a bound tool", "x: orders:read", REMOTE, ["AC903 src/.mcp.json:3"]],
  ["a server behind the gateway", "x: orders:read", GUARDED, []],
  ["code that will not parse", "", { "src/tools.ts": "tool({ <<<" }, ["AC903 src/tools.ts:1"]],
  [
    "a change bound to a permission",
    "addNote: orders:read",
    agent("addNote: tool({})"),
    ["AC904 contract.yaml:9"],
  ],
  ["a change bound to a side effect", "addNote: orders:note", agent("addNote: tool({})"), []],
  ["an unknown effect bound to a permission", "frob: orders:read", agent("frob: tool({})"), []],
  ["a source with nothing to read", "x: orders:read", { "src/notes.txt": "" }, ["AC905 contract.yaml:8"]],
  ["a Go source that declares no tool", "x: orders:read", { "src/main.go": "" }, ["AC902 contract.yaml:9"]],
])("%s", async (_, tools, files, expected) => {
  expect(await found({ "contract.yaml": contract(tools), ...files })).toEqual(expected);
});

test("sources start from the contract's folder, and never leave the repository", async () => {
  const outside = project(agent("theirs: tool({})"));
  const cwd = repository({
    "a/contract.yaml": contract("", `"../src/*.ts", ${join(outside, "src")}`),
    ...agent("x: tool({})"),
  });
  expect((await lintFiles([], { cwd })).findings.map(({ message }) => message)).toEqual([
    expect.stringContaining("is outside the repository"),
    'the tool "x" is not in the contract of a',
  ]);
});

test("a contract in code is checked against the tools beside it", async () => {
  const embedded = `${IMPORT}export const limits = contract\`\n${contract("", ".")}\`;\n`;
  expect(await found({ "agent.ts": embedded + aiAgent("x: tool({})") })).toEqual(["AC901 agent.ts:17"]);
});

describe("a suppression in the code", () => {
  const python = (comment) => ({
    "src/agent.py": `from langchain_core.tools import tool\n\n@tool\n${comment}\ndef wipe():\n    """Wipes."""\n`,
  });
  const rulesIn = async (files) =>
    (await lint({ "contract.yaml": contract(), ...files })).map(({ rule }) => rule);

  test("works in JavaScript and in Python", async () => {
    expect(await rulesIn(agent("// aclint-disable-next-line undeclared-tool -- soon\n x: tool({})"))).toEqual(
      [],
    );
    expect(await rulesIn(python("# aclint-disable-next-line AC901 -- soon"))).toEqual([]);
    expect(await rulesIn(python("# a comment"))).toEqual(["AC901"]);
  });

  test("works above a decorator", async () => {
    const { "src/agent.py": code } = python("@cached(\n    60,\n)");
    expect(
      await rulesIn({
        "src/agent.py": code.replace("@tool", "# aclint-disable-next-line AC901 -- soon\n@tool"),
      }),
    ).toEqual([]);
  });

  test("is reported when it has expired", async () => {
    expect(await rulesIn(python("# aclint-disable-next-line AC901 until 2020-01-01 -- soon"))).toEqual([
      "AC005",
      "AC901",
    ]);
  });

  test("is not unused in code that also uses an enforcer", async () => {
    const uses = `${IMPORT}(await ContractEnforcer.load("contract.yaml")).check("orders:read");\n`;
    const code = uses + aiAgent("// aclint-disable-next-line AC901 -- soon\n x: tool({})");
    expect(await rulesIn({ "src/agent.ts": code })).toEqual([]);
  });
});

test("the baseline knows a tool and an open place wherever they move, and no other", () => {
  const cwd = project({ "contract.yaml": contract(), ...agent("x: tool({})"), ...REMOTE });
  aclint(["--update-baseline"], { cwd });
  writeFiles(cwd, { "src/agent.ts": "", "src/moved.ts": aiAgent("y: tool({})", "x: tool({})") });
  const { findings } = JSON.parse(aclint(["--format", "json"], { cwd }).stdout);
  expect(findings.map(({ message }) => message)).toEqual(['the tool "y" is not in the contract of a']);
});

test.each(["text", "json", "sarif", "github"])(
  "a %s report shows no secret from a finding's line",
  (format) => {
    const server = { command: "npx", args: ["--key", "SECRET"], env: { KEY: "SECRET" } };
    const cwd = project({
      "contract.yaml": contract(),
      "src/.mcp.json": `{"mcpServers":{"a":${JSON.stringify(server)},"b":{"url":"https://SECRET"}}} // SECRET`,
      "src/agent.py": `from pydantic_ai import Agent
from pydantic_ai.mcp import MCPServerStdio
agent = Agent("model", mcp_servers=[MCPServerStdio("npx", ["db", "--key", "SECRET"])])
`,
    });
    const { stdout } = aclint(["--format", format], { cwd });
    expect(stdout.match(/the contract may lack tools/g)).toHaveLength(3);
    expect(stdout).not.toContain("SECRET");
  },
);

test("with tools and no contract, a bare aclint checks them and says what to run", () => {
  const { status, stderr } = aclint([], { cwd: project(agent("x: tool({})")) });
  expect([status, stderr]).toEqual([0, expect.stringMatching(/no contract limits[^]*aclint init --from/)]);
});
