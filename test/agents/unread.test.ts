import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { CLI, project } from "../support/project.js";
import { inventoryOf } from "./cases.js";

const yaml = (rest) => `mcpServers: [{ name: a, command: x }]\nrest:\n${rest}`;
const json = (items) => `{ "mcpServers": { "a": { "command": "x" } }, "rest": [${items}1] }`;
const toml = (rest) => `[mcp_servers.a]\ncommand = "x"\n${rest}`;

function reasonsInSmallHeap(files) {
  const args = ["--max-old-space-size=256", CLI, "tools", "list", "--format", "json"];
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: project(files), encoding: "utf8" });
  expect(stderr).toBe("");
  return JSON.parse(stdout).open.map(({ reason }) => reason);
}

test("dense files are refused in a 256 MiB heap", () => {
  const files = {
    ".continue/dashes.yaml": yaml(`${"- ".repeat(50)}\n`.repeat(18_000)),
    ".continue/blanks.yaml": yaml(`${"- ".repeat(50)}\n`.repeat(2000) + "\n".repeat(1_600_000)),
    "a.json": json("{},".repeat(600_000)),
    ".codex/config.toml": toml(`rest = [${"{},".repeat(600_000)}]`),
  };
  expect(reasonsInSmallHeap(files)).toEqual(Array(4).fill("the file has too many values to read"));
});

test("files just within the limits are read in that heap, one after another", () => {
  const files = {
    ".continue/a.yaml": yaml(`${"- ".repeat(50)}\n`.repeat(4300)),
    ...Object.fromEntries([..."abcde"].map((name) => [`${name}.json`, json("{},".repeat(166_000))])),
    ".codex/a.toml": toml(`rest = [${"1,".repeat(99_000)}]`),
    ".codex/b.toml": toml(Array.from({ length: 49_000 }, (_, index) => `a${index}=1`).join("\n")),
  };
  expect(reasonsInSmallHeap(files)).toEqual(Array(8).fill(expect.stringContaining('server "a"')));
});

test.each([
  ["broken", "a.json", '{ "mcpServers": { "a"'],
  ["too large", "a.json", json(" ".repeat(2 ** 21))],
  ["in UTF-16", "a.json", Buffer.from(json(""), "utf16le")],
  ["too deep", ".codex/config.toml", toml(`${"a.".repeat(200)}b = 1`)],
  ["ambiguous", ".continue/config.yaml", yaml("rest: 2")],
])("a file that is %s is marked as unread", async (_, name, content) => {
  const { open } = await inventoryOf({ [name]: content });
  expect(open.filter(({ server }) => !server)).toMatchObject([{ key: "unparsed", isUnread: true }]);
});
