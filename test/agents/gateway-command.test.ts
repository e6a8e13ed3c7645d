import { expect, test } from "vitest";
import { gatewayOf } from "../../src/agents/gateway.js";
import { aclint, project } from "../support/project.js";
import { settings } from "../support/tools.js";

const RUN = "aclint mcp run --contract c.yaml --";
const commandBehind = (command, ...args) => gatewayOf({ command, args, env: {}, headers: {} })?.command;

test.each([
  [`node "my server.js" 'a;b'`, ["node", "my server.js", "a;b"]],
  ['node "$HOME/server.js" 2>&1', ["node", "$HOME/server.js", "2>&1"]],
  ["node C:\\srv\\main.js # ours", ["node", "C:\\srv\\main.js"]],
])("a shell splits %s", (rest, words) => {
  expect(commandBehind("sh", "-c", `KEY=1 ${RUN} ${rest}`)).toEqual(words);
});

test.each(["a; b", "a & ", "a | b", "a\nb", "a `b`", 'a "${x:-$(b)}"', "a <(b)", "a > >(b)", 'a "b'])(
  "%j may run more than the gateway",
  (rest) => {
    expect(commandBehind("sh", "-c", `${RUN} ${rest}`)).toBeUndefined();
  },
);

test("single quotes hide no operator from cmd", () => {
  expect(commandBehind("cmd", "/c", `${RUN} a ' & b '`)).toBeUndefined();
});

test("the linter loads the shell parser when it needs it", () => {
  const cwd = project({
    "contract.yaml": "version: 1.2\nsystem: { name: a }\nx-aclint: { sources: [.mcp.json], tools: {} }\n",
    ".mcp.json": settings({
      guarded: { command: "sh", args: ["-c", `${RUN} "a b"`] },
      bare: { command: "sh", args: ["-c", `${RUN} a || a`] },
    }),
  });
  expect(aclint([], { cwd }).stdout.match(/the MCP server "\w+"/g)).toEqual(['the MCP server "bare"']);
});
