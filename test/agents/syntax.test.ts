import { expect, test } from "vitest";
import { listed } from "../support/tools.js";

const server = (code) => `from fastmcp import FastMCP
mcp = FastMCP("""dépôt 📦 (
""")
${code}
@mcp.tool
def peek(): pass
`;

test.each([
  "def first[T: (int, str) = int,\n  **P = ...](items: list[T]): pass",
  "type Page[T = dict[str, int]] = list[T]",
  "def fee(a):\n    return (a. # it's (\nb)",
  "def fee(a):\n    return (a +\n# a note\n        1)",
  "class Desk:\n    @cache\n#    @trace\n    def fee(self): pass",
  "lazy import json\nlazy from os import path",
])("the Python %j is read, with any line ending", async (code) => {
  const line = 5 + code.split("\n").length;
  for (const ending of ["\n", "\r\n", "\r"]) {
    expect(await listed({ "a.py": server(code).replaceAll("\n", ending) })).toMatchObject({
      tools: [{ name: "peek", line }],
      open: [],
    });
  }
});

test("a mistake in Python is still open", async () => {
  const { open } = await listed({ "a.py": server("def fee(a):\n    return (a * *\n2)") });
  expect(open).toMatchObject([{ reason: "the file has a syntax error" }]);
});

test.each(['import source codec from "./codec.wasm";', 'await import.defer("./labels.js");'])(
  "the JavaScript %j is read",
  async (code) => {
    const text = `import { tool } from "ai";\n${code}\nexport const peek = tool({ execute() {} });`;
    expect(await listed({ "a.ts": text })).toMatchObject({ tools: [{ name: "peek", line: 3 }], open: [] });
  },
);
