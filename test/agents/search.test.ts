import { relative } from "node:path";
import { expect, test } from "vitest";
import { aiAgent } from "../support/agents.js";
import { listed } from "../support/tools.js";
import { inventoryOf } from "./cases.js";

const AGENT = aiAgent("peek: tool({ execute() {} })");
const SQUEEZED = "function f(a){if(a&&a.b){return a}}".repeat(1000);

test.each([
  ["app/api/tests/route.ts", []],
  ["app/api/test/route.ts", ["app/api/test/route.test.ts"]],
  ["src/third_party/agent.ts", []],
  ["packages/build/agent.js", ["packages/build/package.json"]],
  ["build/agent.ts", []],
])("%s is searched, beside %j", async (file, others) => {
  const { tools } = await listed({
    [file]: AGENT,
    ...Object.fromEntries(others.map((name) => [name, "{}"])),
  });
  expect(tools).toMatchObject([{ file }]);
});

test.each([
  ["tests/agent.ts", []],
  ["web/dist/agent.js", ["web/package.json"]],
  ["web/src/test/agent.ts", ["web/package.json"]],
  ["api/vendor/kit/agent.js", ["api/composer.json"]],
  ["src/chat/__tests__/agent.ts", []],
  ["env/lib/site-packages/kit/agent.js", []],
  ["src/chat/tests/fixtures/agent.ts", ["src/chat/tests/chat.test.ts"]],
  ["desk/tests/agent.ts", ["desk/tests/conftest.py"]],
])("%s is left out, beside %j", async (file, others) => {
  const files = { [file]: AGENT, ...Object.fromEntries(others.map((name) => [name, "{}"])) };
  expect(await listed(files)).toEqual({ tools: [], open: [] });
});

async function unreadIn(files) {
  const { root, tools, open } = await inventoryOf(files);
  expect(tools).toEqual([]);
  return open.map(({ file, isUnread }) => isUnread && relative(root, file));
}

test("a bundle is open only if it plainly may declare tools", async () => {
  const editor = 'editor.registerTool("pen");new Editor({tools:{pen}});';
  expect(
    await unreadIn({
      "agent.min.js": AGENT,
      "inlined.js": `${SQUEEZED}s.r("peek",{inputSchema:{}})`,
      "static/editor.js": SQUEEZED + editor,
      "static/vendor/editor.js": editor + "// A line.\n".repeat(200_000),
    }),
  ).toEqual(["agent.min.js", "inlined.js"]);
});

test("a long prompt with JSON in it is not minified code", async () => {
  const prompt = `const system = \`${'Answer as {"a":[{"b":1}]}; be brief. '.repeat(2000)}\`;`;
  expect(await listed({ "a.js": AGENT + prompt })).toMatchObject({ tools: [{ name: "peek" }], open: [] });
});

const utf16 = (text) => Buffer.from(text, "utf16le");
const utf32 = (text) => Buffer.from(Uint32Array.from(text, (letter: string) => letter.charCodeAt(0)).buffer);

test.each([
  ["UTF-16", (text) => utf16(`\ufeff${text}`)],
  ["UTF-16BE with no mark", (text) => utf16(text).swap16()],
  ["UTF-32", (text) => utf32(`\ufeff${text}`)],
  ["UTF-32BE", (text) => utf32(`\ufeff${text}`).swap32()],
])("source in %s is open if it speaks of tools", async (_, encode) => {
  const files = {
    "a.ts": encode(AGENT),
    "b.py": encode("@mcp.tool\ndef f(): pass"),
    "c.py": encode("x = 1"),
  };
  expect(await unreadIn(files)).toEqual(["a.ts", "b.py"]);
});

test("the order of the paths does not count", async () => {
  const user = (key) => `import { peek } from "./kit.js";\nexport const tools = { ${key}: peek };`;
  const files = {
    "a.ts": user("look"),
    "b.ts": user("view"),
    "kit.ts": 'import { tool } from "ai";\nexport const peek = tool({ execute() {} });',
  };
  const paths = Object.keys(files);
  expect(await listed(files, paths.toReversed())).toEqual(await listed(files, paths));
});
