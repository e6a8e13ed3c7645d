import { expect, test } from "vitest";
import { withoutCopies } from "../../src/agents/catalogues.js";
import { merged } from "../../src/agents/model.js";
import { CLEAN } from "../support/contracts.js";
import { listed, toolList } from "../support/tools.js";

const SERVER = `from fastmcp import FastMCP
mcp = FastMCP("notes")
@mcp.tool
def tally(): pass
@mcp.tool
def search(): pass
`;
const SAVED = toolList({ name: "tally", annotations: { readOnlyHint: true } }, "search", "wipe");

const rowsOf = async (files) =>
  (await listed(files)).tools.map(({ file, name, effect }) => `${file} ${name} ${effect}`);

test("a tool in code and in a saved list is listed once, with the list's hint", async () => {
  expect(await rowsOf({ "server.py": SERVER, "tools.json": SAVED })).toEqual([
    "server.py tally read",
    "server.py search read",
    "tools.json wipe destructive",
  ]);
});

test("the list of another package, or of another server, stays apart", async () => {
  expect(await rowsOf({ "a/server.py": SERVER, "a/setup.py": "", "tools.json": SAVED })).toHaveLength(5);
  expect(await rowsOf({ "server.py": SERVER, "tools.json": toolList("search", "crawl") })).toHaveLength(4);
});

test("a contract whose source is the saved list still binds the tool", async () => {
  const contract = `${CLEAN}x-aclint: { sources: [tools.json], tools: { tally: false } }\n`;
  const { tools } = await listed({ "server.py": SERVER, "tools.json": SAVED, "contract.yaml": contract });
  expect(tools[0]).toMatchObject({ file: "server.py", name: "tally", action: false });
});

test("edges lead to the one tool, which has the options and hints of both", () => {
  const node = (file) => ({ file, span: { start: 0, end: 0 }, name: "tally", framework: "mcp" });
  const tool = (file, effect) => ({
    ...node(file),
    effect,
    stated: true,
    options: new Map([["title", { value: file }]]),
  });
  const [coded, saved] = [tool("/a/server.py", "read"), tool("/a/tools.json", "write")];
  const agent = { ...node("/a/server.py"), tools: [{ to: coded }], open: [], handoffs: [] };
  agent.handoffs.push({ to: agent });

  const [data, code] = [merged([{ tools: [saved] }]), merged([{ tools: [coded], agents: [agent] }])];
  const { agents, tools } = withoutCopies(data, code, () => "/a");
  expect(tools).toMatchObject([{ file: "/a/server.py", effect: "write" }]);
  expect([...tools[0].options.keys()]).toEqual(["title", "saved title", "saved hints"]);
  expect(agents[0].tools[0].to).toBe(tools[0]);
  expect(agents[0].handoffs[0].to).toBe(agents[0]);
});
