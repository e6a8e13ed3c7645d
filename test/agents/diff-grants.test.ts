import { describe, expect, test } from "vitest";
import { settings } from "../support/tools.js";
import { changes, directions } from "./changes.js";

const TOOLS = `const peek = tool({ execute: () => db.get() });
const wipe = tool({ execute: () => db.drop() });`;

describe("a tool that is given on a condition", () => {
  const script = (tools, name = "user") => ({
    "a.ts": `import { streamText, tool } from "ai";
${TOOLS}
export const chat = (${name}) => streamText({ tools: { peek, ${tools} } });`,
  });
  const when = (condition, name?) => script(`...(${condition} ? { wipe } : {})`, name);
  const python = (line) => ({
    "a.py": `from agents import Agent
def peek(): ...
def wipe(): ...
def chat(user):
    tools = [peek]
    ${line}
    return Agent(name="chat", tools=tools)`,
  });
  const FORMS = [
    ["a choice", when, script("wipe")],
    ["a spread after &&", (condition) => script(`...(${condition} && { wipe })`), script("wipe")],
    ["an if", (condition) => python(`if ${condition}: tools.append(wipe)`), python("tools.append(wipe)")],
  ];

  test.each(FORMS)("by %s widens when it is always given, and the reverse narrows", async (_, on, always) => {
    expect(await changes(on("user.admin"), always)).toEqual([
      'widens: the tool "wipe" was given to "chat" on a condition, and now always is',
    ]);
    expect(await changes(always, on("user.admin"))).toEqual([
      'narrows: the tool "wipe" is now given to "chat" only on a condition',
    ]);
  });

  test.each(FORMS)("by %s is unclear when the condition changes", async (_, on) => {
    expect(await changes(on("user.admin"), on("user.member"))).toEqual([
      'unclear: the tool "wipe" is now given to "chat" on another condition',
    ]);
  });

  test.each([
    ["user.admin", "!user.admin"],
    ["user.admin", "user.admin || user.member"],
    ["user.admin && user.staff", "user.admin"],
    ['user.role === "admin"', 'user.role === "guest"'],
    ["process.env.ADMIN", "process.env.DEMO"],
    ["process.env.ADMIN", "process.env.ADMIN || process.env.DEMO"],
    ["user.admin && user.staff", "user.admin && user.member"],
  ])("is unclear when %s becomes %s", async (before, after) => {
    expect(await directions(when(before), when(after))).toEqual(["unclear"]);
  });

  test("is unclear when Python's `or` adds a way", async () => {
    const on = (condition) => python(`if ${condition}: tools.append(wipe)`);
    expect(await directions(on("user.admin"), on("user.admin or user.member"))).toEqual(["unclear"]);
  });

  test.each([
    ["its variable is renamed", when("caller.admin", "caller")],
    ["it is written another way", script("...(user.admin && { wipe })")],
    ["its branches are turned round", script("...(!user.admin ? {} : { wipe })")],
  ])("is no change when %s", async (_, after) => {
    expect(await changes(when("user.admin"), after)).toEqual([]);
  });
});

describe("aclint's own enforcer", () => {
  const script = (rest, options = "{}") => ({
    "a.ts": `import { streamText, tool } from "ai";
import { McpServer } from "@modelcontextprotocol/server";
import { guardTools } from "aclint/ai-sdk";
import { ContractEnforcer } from "aclint/runtime";
const enforcer = await ContractEnforcer.load("contract.yaml", ${options});
${rest}`,
  });
  const agent = (tools) => `const wipe = tool({ execute: () => db.drop() });
export const chat = () => streamText({ tools: ${tools} });`;
  const server = (call) => `new McpServer({ name: "db" }).registerTool("wipe", {}, (args) => ${call});`;
  const FORMS = [
    ["guardTools", agent("guardTools(enforcer, { wipe })"), agent("{ wipe }")],
    ["callTool", server('enforcer.callTool("wipe", args, drop)'), server("drop(args)")],
  ];

  test.each(FORMS)("widens when %s is taken away, and the reverse narrows", async (_, guarded, bare) => {
    expect(await changes(script(guarded), script(bare))).toEqual([
      `widens: the tool "wipe" is no longer behind aclint's enforcer`,
    ]);
    expect(await changes(script(bare), script(guarded))).toEqual([
      `narrows: the tool "wipe" is now behind aclint's enforcer`,
    ]);
  });

  test.each(FORMS)("widens when %s only observes, and the reverse narrows", async (_, guarded) => {
    const [enforcing, observing] = [script(guarded), script(guarded, "{ observe: true }")];
    expect(await changes(enforcing, observing)).toEqual([
      'widens: the enforcer of the tool "wipe" now only observes',
    ]);
    expect(await changes(observing, enforcing)).toEqual([
      'narrows: the enforcer of the tool "wipe" now enforces',
    ]);
  });

  test.each(FORMS)("widens when a variable can make %s only observe", async (_, guarded) => {
    const after = script(guarded, "{ observe: !!process.env.DRY }");
    expect(await directions(script(guarded), after)).toEqual(["widens"]);
  });

  test.each(FORMS)("narrows nothing when a new %s only observes", async (_, guarded, bare) => {
    expect(await changes(script(bare), script(guarded, "{ observe: true }"))).toEqual([]);
  });

  test("widens when the gateway only observes, and the reverse narrows", async () => {
    const gateway = (flag) => ({
      ".mcp.json": settings({
        db: { command: "npx", args: `aclint mcp run --contract a.yaml ${flag}-- db-server`.split(" ") },
      }),
    });
    expect(await changes(gateway(""), gateway("--observe "))).toEqual([
      `widens: the MCP server "db" is now only observed by aclint's gateway`,
    ]);
    expect(await directions(gateway("--observe "), gateway(""))).toEqual(["narrows"]);
  });
});

test("a built-in tool widens as it is offered, though a rule already allowed it", async () => {
  const agent = (tools) => ({
    "a.ts": `import { query } from "@anthropic-ai/claude-agent-sdk";
export const ask = () => query({ options: { tools: [${tools}], allowedTools: ["Bash(ls:*)"] } });`,
  });
  expect(await changes(agent('"Read"'), agent('"Read", "Bash"'))).toEqual([
    expect.stringMatching(/^widens: the tool "Bash" is new/),
  ]);
});
