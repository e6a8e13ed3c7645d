import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { json, settings } from "../support/tools.js";
import { inventoryOf, linesOf } from "./cases.js";

const DEPOT = { depot: { command: "uvx", args: ["depot"] } };
const SERVERS = settings(DEPOT);

test.each([
  [".mcp.json", "Claude Code"],
  ["p/.claude-plugin/plugin.json", "Claude Code"],
  ["claude_desktop_config.json", "Claude Desktop"],
  [".cursor/mcp.json", "Cursor"],
  [".vscode/mcp.json", "VS Code"],
  ["app.code-workspace", "VS Code"],
  [".codex/config.toml", "Codex", 'mcp_servers.depot = { command = "uvx" }'],
  [".gemini/settings.json", "Gemini CLI"],
  [".zed/settings.json", "Zed"],
  ["opencode.jsonc", "opencode"],
  [".continue/config.json", "Continue"],
  [".continue/a.yaml", "Continue", "a: 1\n---\nx: &all [{ name: depot, command: uvx }]\nmcpServers: *all"],
  ["conf/any.json", "MCP client"],
])("%s makes one agent, %s, that is given its server", async (file, name, text = SERVERS) => {
  const { agents, open } = await inventoryOf({ [file]: text });
  expect(open).toMatchObject([{ key: "server depot", inSettings: true }]);
  expect(agents).toMatchObject([{ name, framework: "mcp-client", open: [{}] }]);
  expect(agents[0].open[0].to).toBe(open[0]);
});

test("settings with no server make no agent", async () => {
  expect((await inventoryOf({ ".mcp.json": settings({}) })).agents).toEqual([]);
});

test("a server's other settings are its options, the same in JSON and in TOML", async () => {
  const { open } = await inventoryOf({
    ".codex/config.toml":
      '[mcp_servers.a]\ncommand = "x"\nnone = []\n[[mcp_servers.a.rules]]\nb.c = 1\n[[mcp_servers.a.rules]]',
    ".mcp.json": settings({
      a: { command: "x", type: "stdio", description: "A", rules: [{ b: { c: 1 } }, {}], none: [] },
    }),
  });
  expect([...open[0].options.keys()]).toEqual(["none", "rules"]);
  expect(open[1].options).toEqual(open[0].options);
});

test.each([
  ["./servers.json", ['"./servers.json"']],
  [
    ["./a", "b.mcpb"],
    ['"./a"', '"b.mcpb"'],
  ],
  ["MCP servers", []],
])("mcpServers: %j is open for each file that it names", async (mcpServers, paths) => {
  const { open } = await inventoryOf({ "plugin.json": json({ mcpServers }) });
  expect(open.map(({ options }) => options.get("mcpServers").value)).toEqual(paths);
});

test.each([
  [DEPOT, ["open server depot: uvx depot"]],
  [{ a: { type: "http", url: "u" }, b: { url: "v" } }, ["open server a: u", "open server b: v"]],
  [{ a: { command: "My Apps/a", args: [] } }, ["open server a: My Apps/a"]],
  [{ build: { command: "npm run build" } }, []],
  [{ windows: { command: "make" }, version: "2" }, []],
  [{ staging: { url: "https://example.com" } }, []],
])("a bare map %j gives %j", async (map, lines) => {
  expect(linesOf(await inventoryOf({ "any.json": json(map) }))).toEqual(lines);
});

test.each([
  ["mcp.example.json", true],
  [".cursor/mcp.sample.json", true],
  ["docs/setup/mcp.json", true],
  ["examples/claude_desktop_config.json", true],
  ["claude_desktop_config.json", false],
  ["examples/.mcp.json", false],
  ["examples/opencode.json", false],
  ["docs/.roo/mcp.json", false],
  ["counterexamples/mcp.json", false],
])("whether %s is an example is %s, whatever its repository is called", async (file, isExample) => {
  const root = `${project({ "docs/.git/HEAD": "", [`docs/${file}`]: SERVERS })}/docs`;
  const { open } = await inventoryOf({}, ["."], root);
  expect(open.map((place) => place.isExample === true)).toEqual([isExample]);
});
