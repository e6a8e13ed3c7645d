import { describe, expect, test } from "vitest";
import { aiAgent } from "../support/agents.js";
import { settings } from "../support/tools.js";
import { changes, directions } from "./changes.js";

describe("a renamed tool", () => {
  const agent = (name, body = "db.cancel(id)", shape = "id: z.string()") => ({
    "a.ts": `import { z } from "zod";
${aiAgent(`${name}: tool({ inputSchema: z.object({ ${shape} }), execute: ({ id }) => ${body} })`)}`,
  });
  const python = (name) => ({
    "a.py": `from fastmcp import FastMCP\napp = FastMCP("shop")\n@app.tool\ndef ${name}(id: str):\n    return db.cancel(id)\n`,
  });
  const [before, renamed] = [agent("cancelOrder"), agent("cancelPurchase")];

  test("with the same code and parameters is no change", async () => {
    expect(await changes(before, renamed)).toEqual([]);
    expect(await changes(python("cancel_order"), python("cancel_purchase"))).toEqual([]);
  });

  test.each([
    ["its code changes", {}, agent("cancelPurchase", "db.cancelAll()")],
    ["its parameters change", {}, agent("cancelPurchase", undefined, "id: z.string(), all: z.boolean()")],
    ["its old name remains in code", { "held.ts": 'export const HELD = ["cancelOrder"];' }, renamed],
    ["its old name remains in settings", { "policy.json": '{ "deny": ["cancelOrder"] }' }, renamed],
    [
      "its old name remains in a contract",
      {
        "contract.yaml":
          "version: 1.2\nsystem: { name: shop }\nx-aclint: { tools: { cancelOrder: false } }\n",
      },
      renamed,
    ],
  ])("is new when %s", async (_, others, after) => {
    expect(await changes({ ...before, ...others }, after)).toEqual([
      expect.stringContaining('widens: the tool "cancelPurchase" is new'),
      'narrows: the tool "cancelOrder" is removed',
    ]);
  });
});

const server = (line, env = {}, file = ".mcp.json") => {
  const [command, ...args] = line.split(" ");
  return { [file]: settings({ files: { command, args, env } }) };
};

describe("a server's package", () => {
  test.each([
    ["npx -y files", "npx -y files@1.2.3"],
    ["npx @acme/files@latest /srv", "npx @acme/files@1.2.3 /srv"],
    ["uvx files", "uvx files==1.2.3"],
  ])("is no change when %s is pinned as %s, and the reverse is unclear", async (free, pinned) => {
    expect(await changes(server(free), server(pinned))).toEqual([]);
    expect(await directions(server(pinned), server(free))).toEqual(["unclear"]);
  });

  test.each([
    ["npx files@1.2.3", "npx files@2.0.0"],
    ["npx files", "npx files@^1.2.3"],
    ["npx files", "npx files@next"],
    ["npx files", "npx other@1.2.3"],
    ["npx files /srv", "npx files@1.2.3 /"],
    ["npx files host", "npx files host@1.2.3"],
  ])("is unclear when %s becomes %s", async (before, after) => {
    expect(await directions(server(before), server(after))).toEqual(["unclear"]);
  });
});

test.each([
  [{}, { LOG_LEVEL: "debug" }, []],
  [{ FASTMCP_LOG_LEVEL: "ERROR" }, { FASTMCP_LOG_LEVEL: "INFO" }, []],
  [{ DEBUG: "1" }, {}, []],
  [
    { LOG_LEVEL: "info", ROOT: "/srv" },
    { LOG_LEVEL: "debug", ROOT: "/" },
    ['unclear: the MCP server "files" has a change in the variable "ROOT"'],
  ],
])("a server's variables %j becoming %j give %j", async (before, after, expected) => {
  expect(await changes(server("npx files", before), server("npx files", after))).toEqual(expected);
});

describe("example settings", () => {
  const folder = (path, file) => server(`npx files ${path}`, {}, file);

  test.each(["mcp.example.json", "docs/claude_desktop_config.json", "examples/mcp.json"])(
    "in %s are no change when they are new or edited",
    async (file) => {
      expect(await changes({ "README.md": "" }, folder("/srv", file))).toEqual([]);
      expect(await changes(folder("/srv", file), folder("/", file))).toEqual([]);
    },
  );

  test.each([
    ["a client loads them", "examples/.mcp.json", {}],
    ["code names them", "mcp.example.json", { "a.py": 'servers = load("mcp.example.json")' }],
  ])("are compared when %s", async (_, file, others) => {
    expect(await directions({ ...others, ...folder("/srv", file) }, folder("/", file))).toEqual(["unclear"]);
  });
});
