import { readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { commentsIn } from "../../src/agents/code/index.js";
import { project } from "../support/project.js";
import { inventoryOf, linesOf, testCasesIn } from "./cases.js";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const found = async (...args) => linesOf(await inventoryOf(...args));

const SDK = 'import { Agent, tool } from "@openai/agents";\n';
const agentWith = (tools) => `${SDK}new Agent({ name: "a", tools: [tool({ name: "peek" }), ${tools}] });\n`;

describe("cases", () => testCasesIn(join(import.meta.dirname, "evaluator.cases.md")));

test.each([
  ["agent.ts", `${SDK}// 🙂 é\ntool({ name: "peek" });\n`, '"peek"'],
  ["agent.py", "from agents import function_tool\n# 🙂 é\n@function_tool\ndef peek(): ...\n", "peek"],
])("a tool in %s is placed on its name, whatever the line breaks and the BOM", async (file, text, name) => {
  for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
    const { tools } = await inventoryOf({ [file]: saved });
    expect(tools.map(({ span }) => saved.replace("\ufeff", "").slice(span.start, span.end))).toEqual([name]);
  }
});

test("a tool stays where it is defined when its name moves to another file, unless a loop defines it", async () => {
  const { root, tools } = await inventoryOf({
    "names.ts": 'export const PEEK = "peek", ROWS = ["stat", "wipe"];',
    "agent.ts": `${SDK}import { PEEK, ROWS } from "./names";\ntool({ name: PEEK });\nROWS.map((name) => tool({ name }));`,
  });
  const places = tools.map(({ name, file }) => `${name} ${relative(root, file)}`);
  expect(places).toEqual(["peek agent.ts", "stat names.ts", "wipe names.ts"]);
});

test("an effect comes from hints, a description, a body and a library's table", async () => {
  const { tools } = await inventoryOf({
    "server.py": `
import subprocess as sp
from langchain_community.tools import ShellTool
from mcp.server import MCPServer
app = MCPServer("a")
@app.tool(annotations={"read_only_hint": True})
def alpha(): ...
@app.tool()
def beta():
    """Deletes an account."""
@app.tool()
def gamma(text): sp.run(text)
@app.tool()
def delta(): ...
ShellTool()`,
    "server.ts": 'server.registerTool("omega", {}, () => fetch(url, { method: "DELETE" }));',
  });
  expect(Object.fromEntries(tools.map(({ name, effect }) => [name, effect]))).toEqual({
    alpha: "read",
    beta: "destructive",
    gamma: "destructive",
    delta: "unknown",
    terminal: "destructive",
    omega: "destructive",
  });
});

test("a search gives what its files attach, and no other tool of a file that they import", async () => {
  const files = {
    "shared.ts": `${SDK}export const wipe = tool({ name: "wipe" });\nnew Agent({ name: "b", tools: [tool({ name: "other" })] });`,
    "app/agent.ts": `import { wipe } from "../shared";\n${agentWith("wipe")}`,
  };
  expect(await found(files, ["app"])).toEqual(["peek @a", "wipe @a"]);
});

test("an import that leads out of the repository is an open place, by a path or by a link", async () => {
  const folder = project({
    "secret.ts": `${SDK}export const more = [tool({ name: "outside" })];`,
    "repository/up.ts": `import { more } from "../secret";\n${agentWith("...more")}`,
    "repository/linked.ts": `import { more } from "./link";\n${agentWith("...more")}`,
  });
  symlinkSync("../secret.ts", join(folder, "repository/link.ts"));
  const lines = await found({}, ["up.ts", "linked.ts"], join(folder, "repository"));
  expect(lines).toEqual(["open computed", "open computed", "peek @a", "peek @a"]);
});

describe("code that has no end costs an open place at most", () => {
  const doubling = times(
    40,
    (n) => `const tools${n + 1} = (x) => [...tools${n}(x + "a"), ...tools${n}(x + "b")];`,
  );
  test.each([
    ["a file over the size limit", `// tool\n${"x;\n".repeat(800_000)}`],
    ["deep nesting", `const tools = ${"[".repeat(50_000)}${"]".repeat(50_000)};`],
    ["a long chain of calls", `const tools = a${".b()".repeat(30_000)};`],
    ["recursion", `${SDK}const tools = () => [...tools(), ...tools()];\nnew Agent({ tools: tools() });`],
    [
      "calls that double",
      `${SDK}const tools0 = (name) => [{ name }];\n${doubling.join("\n")}\nnew Agent({ tools: tools40(x) });`,
    ],
    [
      "a list that doubles",
      `${SDK}const tools = [x];\n${"for (const t of tools) tools.push([t], { t });\n".repeat(60)}new Agent({ tools });`,
    ],
    ["a string that doubles", `${SDK}let name = x;\n${"name = name + name;\n".repeat(200)}tool({ name });`],
  ])("%s", async (_, text) => {
    const lines = await found({ "agent.ts": agentWith(""), "bad.ts": text });
    expect(lines.filter((line) => !line.startsWith("open "))).toEqual(["peek @a"]);
  });

  test("deep nesting in Python", async () => {
    const nested = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;
    const files = {
      "agent.ts": agentWith(""),
      "a.py": `tools = ${nested}`,
      "b.py": `def tools():\n  return ${nested}`,
    };
    expect(await found(files)).toEqual(["open budget", "open unparsed", "peek @a"]);
  });
});

test("a long table, registered through helpers, is listed whole", async () => {
  const { tools, open } = await inventoryOf({
    "names.ts": `export const N = { ${times(2000, (n) => `n${n}: "t${n}"`).join(", ")} };`,
    "server.ts": `import { N } from "./names";
      const rows = [], keep = (row) => rows.push(row);
      ${times(2000, (n) => `keep({ label: N.n${n} });`).join("\n")}
      const add = (server, row) => server.registerTool(row.label, {}, run);
      const addAll = (server) => rows.forEach((row) => add(server, row));
      addAll(server);`,
  });
  expect([new Set(tools.map(({ name }) => name)).size, open]).toEqual([2000, []]);
});

test("a long chain of imports is followed to its end", async () => {
  const link = (n) => [
    `m${n}.ts`,
    `import { all as rest } from "./m${n + 1}";\nexport const all = [...rest];`,
  ];
  const files = {
    ...Object.fromEntries(times(1500, link)),
    "m1500.ts": `${SDK}export const all = [tool({ name: "deep" })];`,
    "agent.ts": `import { all } from "./m0";\n${agentWith("...all")}`,
  };
  expect(await found(files)).toEqual(["deep @a", "peek @a"]);
});

test("no damage to a file makes the search fail, or hides a tool of another file", async () => {
  const pages = ["mcp", "langchain", "vercel-ai", "pydantic-ai", "claude-agent-sdk", "raw-schema"].map((id) =>
    readFileSync(join(import.meta.dirname, `../../src/agents/code/frameworks/${id}.cases.md`), "utf8"),
  );
  const samples = pages.flatMap((page) => [...page.matchAll(/^```\w+ \S+\.(ts|py)\n([^]*?)^```$/gm)]);
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...samples),
      fc.nat(),
      fc.nat(30),
      fc.nat(),
      async ([, extension, text], at, length, from) => {
        const words = text.split(/\b/);
        words.splice(
          at % words.length,
          length % 4,
          ...words.slice(from % words.length).slice(0, length >> 2),
        );
        expect(
          await found({ "agent.ts": agentWith(""), [`damaged.${extension}`]: words.join("") }),
        ).toContain("peek @a");
      },
    ),
    { numRuns: 150 },
  );
});

test.each([
  ["a.py", 'x = "# no"  # yes\r\n', "# yes"],
  ["a.ts", 'x = "// no"; // yes\r\n', "// yes"],
])("the comments of %s are found, and strings are not", async (file, text, comment) => {
  const comments = await commentsIn(file, Buffer.from(text));
  expect(
    comments.map(({ text: inner, span }) => [inner, text.slice(span.start, span.end).trimEnd()]),
  ).toEqual([[" yes", comment]]);
});
