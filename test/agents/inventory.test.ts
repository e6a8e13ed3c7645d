import fc from "fast-check";
import { expect, test } from "vitest";
import { listPaths, toAgentList } from "../../src/agents/listing.js";
import { NO_WRAPPERS } from "../../src/carriers/index.js";
import { inventoryAsCsv } from "../../src/report/inventory/csv.js";
import { inventoryAsMarkdown } from "../../src/report/inventory/markdown.js";
import { CLEAN } from "../support/contracts.js";
import { aclint, project } from "../support/project.js";
import { settings, toolList } from "../support/tools.js";

const listing = (files) =>
  listPaths([], project(files), {
    isSearched: (file) => file.endsWith("contract.yaml"),
    wrappers: NO_WRAPPERS,
  });
const ranking = async (files) =>
  toAgentList(await listing(files)).agents.map(({ name, danger }) => `${danger} ${name}`);
const graphIn = (markdown) => /```mermaid\n([^]*?)\n```/.exec(markdown)[1];

const SHOP = {
  "shop.ts": `import { execSync } from "node:child_process";
import { Agent, tool } from "@openai/agents";
const run = ({ command }) => execSync(command);
const reader = new Agent({ name: "reader", tools: [tool({ name: "get_order" })] });
const careful = new Agent({ name: "careful", tools: [tool({ name: "run_held", execute: run, needsApproval: true })] });
const writer = new Agent({ name: "writer", tools: [tool({ name: "add_note" })] });
const cashier = new Agent({ name: "cashier", tools: [tool({ name: "pay_invoice" })] });
const operator = new Agent({ name: "operator", tools: [
  tool({ name: "delete_order", needsApproval: true }),
  tool({ name: "run_job", execute: run }),
] });
const desk = new Agent({ name: "desk", handoffs: [reader, operator] });
operator.handoffs.push(desk);
new Agent({ name: "door", handoffs: [desk] });`,
};

test("agents are ranked by what nothing holds, also behind their handoffs", async () => {
  expect(await ranking(SHOP)).toEqual([
    "critical operator",
    "critical desk",
    "critical door",
    "high cashier",
    "medium writer",
    "low reader",
    "low careful",
  ]);
});

test("the report opens with the worst agent: what it can destroy, reach and be steered to, and what holds it", () => {
  const { status, stdout } = aclint(["agents", "list", "--format", "markdown"], { cwd: project(SHOP) });
  expect(status).toBe(0);
  expect(stdout.split("\n## All agents")[0]).toMatchInlineSnapshot(`
    "# Agent inventory

    ## The most dangerous agent: operator

    **🔴&nbsp;critical.** It can call "run_job", where "command" decides a shell command, and nothing holds it. It is at shop.ts:8 (openai-agents).

    - **Can destroy:** "run_job" and "delete_order"
    - **Can reach:** a shell
    - **Can be steered:** in "run_job", "command" decides a shell command
    - **Hands off to:** "desk"
    - **Held by:** nothing ("run_job"); needsApproval ("delete_order")
    "
  `);
  expect(graphIn(stdout)).toMatchInlineSnapshot(`
    "flowchart LR
      a0["operator<br>critical, 2 tools, 2 destructive"]:::critical
      a1["desk<br>critical"]:::critical
      a5["reader<br>low, 1 tool"]:::low
      a2["door<br>critical"]:::critical
      a0 <--> a1
      a1 --> a5
      a2 --> a1
      classDef critical fill:#ffcecb,stroke:#a40e26,color:#1f2328
      classDef high fill:#ffd8b5,stroke:#bc4c00,color:#1f2328
      classDef medium fill:#fff8c5,stroke:#9a6700,color:#1f2328
      classDef low fill:#dafbe1,stroke:#1a7f37,color:#1f2328"
  `);
});

test("the CSV has a row for each thing that an agent is given", () => {
  const { stdout } = aclint(["agents", "list", "--format", "csv"], { cwd: project(SHOP) });
  expect(stdout.split("\n").slice(0, 4)).toMatchInlineSnapshot(`
    [
      "agent,framework,agent_file,agent_line,agent_danger,kind,name,danger,effect,reaches,steering,held,held_by,file,line",
      "operator,openai-agents,shop.ts,8,critical,tool,run_job,critical,destructive,a shell,"""command"" decides a shell command",never,,shop.ts,10",
      "operator,openai-agents,shop.ts,8,critical,tool,delete_order,low,destructive,,,always,needsApproval,shop.ts,9",
      "operator,openai-agents,shop.ts,8,critical,handoff,desk,,,,,,,shop.ts,12",
    ]
  `);
});

test.each([
  ["tools", "approvals: [shop:drop]", "high"],
  ["guardTools(enforcer, tools)", "", "high"],
  ["guardTools(enforcer, tools)", "approvals: [{ action: shop:drop, condition: n > 1 }]", "medium"],
  ["guardTools(enforcer, tools)", "approvals: [{ action: shop:drop, condition: 'false' }]", "high"],
  ["guardTools(enforcer, tools)", "approvals: [shop:drop]", "low"],
  ["guardTools(observer, tools)", "approvals: [shop:drop]", "high"],
])("a contract holds only what it is enforced on: %s, %s", async (given, approvals, danger) => {
  const files = {
    "contract.yaml": `${CLEAN}side_effects: [shop:drop]\n${approvals}\nx-aclint: { sources: [a.ts], tools: { deleteOrder: shop:drop } }`,
    "a.ts": `import { streamText, tool } from "ai";
import { guardTools } from "aclint/ai-sdk";
import { ContractEnforcer } from "aclint/runtime";
const enforcer = await ContractEnforcer.load("contract.yaml");
const observer = await ContractEnforcer.load("contract.yaml", { observe: true });
const tools = { deleteOrder: tool({}) };
export const chat = () => streamText({ tools: ${given} });`,
  };
  expect(await ranking(files)).toEqual([`${danger} chat`]);
});

test("a coding agent is one agent with its servers, and hands off to its sub-agents", async () => {
  const files = {
    ".claude/settings.json": '{ "permissions": { "allow": ["Bash(npm test)"] } }',
    ".claude/agents/fixer.md": "---\nname: fixer\npermissionMode: bypassPermissions\n---\n",
    ".mcp.json": settings({ db: { command: "db-server" } }),
  };
  expect(toAgentList(await listing(files)).agents).toMatchObject([
    { name: "fixer", danger: "critical" },
    { name: "Claude Code", danger: "critical", servers: ["db"], handoffs: ["fixer"] },
  ]);
});

const page = (frontMatter) => `---\n${frontMatter}\n---\n`;
const claude = (permissions, own) => ({
  ".claude/settings.json": JSON.stringify({ permissions }),
  ".claude/agents/aide.md": page(own),
});
const codex = (own) => ({
  ".codex/config.toml": 'sandbox_mode = "danger-full-access"',
  ".codex/agents/aide.toml": own,
});
const gemini = (tools) => ({
  ".gemini/settings.json": '{ "tools": { "allowed": ["run_shell_command"] } }',
  ".gemini/agents/aide.md": page(`tools: [${tools}]`),
});
const opencode = (permission) => ({ "opencode.json": JSON.stringify({ agent: { aide: { permission } } }) });
const cursor = (own) => ({
  ".cursor/cli.json": '{ "permissions": { "allow": ["Shell(*)", "Write(*)"] } }',
  ".cursor/agents/aide.md": page(own),
});
const served = (own, file = ".mcp.json") => ({
  [file]: settings({ db: { command: "db-server" } }),
  ".claude/agents/aide.md": page(own),
});
const [SHELL, BYPASS] = [{ allow: ["Bash"] }, { defaultMode: "bypassPermissions" }];

test.each([
  ["its parent's rule", "critical", claude(SHELL, "name: aide")],
  ["the tool for that rule", "critical", claude(SHELL, "tools: Read, Bash")],
  ["no tool for that rule", "low", claude(SHELL, "tools: Read, Write")],
  ["a rule against it", "low", claude(SHELL, "disallowedTools: Bash")],
  ["a mode that its own cannot narrow", "critical", claude(BYPASS, "permissionMode: plan")],
  ["that mode, and a tool that writes", "high", claude(BYPASS, "tools: Write")],
  ["that mode, and its parent's denial", "high", claude({ ...BYPASS, deny: ["Bash"] }, "name: aide")],
  ["its own mode, and tools that read", "low", claude({}, "permissionMode: bypassPermissions\ntools: Grep")],
  ["its parent's lack of a sandbox", "critical", codex('name = "aide"')],
  ["a sandbox of its own", "low", codex('sandbox_mode = "read-only"')],
  ["Gemini's shell", "critical", gemini("run_shell_command")],
  ["Gemini's reader", "low", gemini("read_file")],
  ["opencode's defaults", "critical", opencode({})],
  ["opencode's defaults but the shell", "high", opencode({ bash: "ask" })],
  ["opencode's disable", "low", { "opencode.json": '{ "agent": { "aide": { "disable": true } } }' }],
  ["Cursor's shell", "critical", cursor("readonly: false")],
  ["Cursor's readonly", "low", cursor("readonly: true")],
  ["its parent's server", "medium", served("name: aide")],
  ["a tool of that server", "medium", served("tools: Read, mcp__db__query")],
  ["only other tools", "low", served("tools: Read, TodoWrite, mcp__docs__find")],
  ["another client's server", "low", served("name: aide", ".cursor/mcp.json")],
  ["another project's server", "low", served("name: aide", "app/.mcp.json")],
])("a sub-agent with %s is %s", async (_, danger, files) => {
  expect(await ranking(files)).toContain(`${danger} aide`);
});

test("VS Code is critical once it approves every tool", async () => {
  const files = { ".vscode/settings.json": '{ "chat.tools.global.autoApprove": true }' };
  expect(await ranking(files)).toEqual(["critical VS Code"]);
});

test.each([
  ["contract.yaml", [], "approvals: [shop:drop]", "low"],
  ["${workspaceFolder}/contract.yaml", [], "", "high"],
  ["contract.yaml", ["--observe"], "approvals: [shop:drop]", "high"],
  ["/elsewhere/contract.yaml", [], "approvals: [shop:drop]", "medium"],
])(
  "a client has the tools of the contract that it gives the gateway: %s %j %s",
  async (path, flags, approvals, danger) => {
    const files = {
      "contract.yaml": `${CLEAN}side_effects: [shop:drop]\n${approvals}\nx-aclint: { sources: [tools.json], tools: { delete_order: shop:drop } }`,
      "tools.json": toolList("delete_order"),
      ".mcp.json": settings({
        shop: { command: "aclint", args: ["mcp", "run", "--contract", path, ...flags, "--", "shop"] },
      }),
    };
    expect(await ranking(files)).toEqual([`${danger} Claude Code`]);
  },
);

test("the graph stays small with 200 tools and 60 agents, and the CSV has them all", async () => {
  const many = (amount, line) => Array.from({ length: amount }, (_, index) => line(index));
  const found = await listing({
    "a.ts": `import { Agent, MCPServerStdio, tool } from "@openai/agents";
const tools = [${many(200, (n) => `tool({ name: "delete_${n}" })`)}];
const team = [${many(59, (n) => `new Agent({ name: "a${n}", mcpServers: [new MCPServerStdio({ name: "s${n}", command: "s${n}" })] })`)}];
new Agent({ name: "boss", tools, handoffs: team });`,
  });
  const graph = graphIn(inventoryAsMarkdown(found));
  expect(graph).toContain("boss<br>high, 200 tools, 200 destructive");
  expect(graph).toMatch(/\["44 more agents"\]/);
  expect(graph.split("\n").length).toBeLessThan(60);
  expect(inventoryAsCsv(found).split("\n")).toHaveLength(1 + 200 + 59 + 59);
});

test("any name stays text in Mermaid, Markdown and CSV", async () => {
  const pieces = fc.constantFrom(
    ..."\"'`=+-@|<>[](){}#;,&*_$%\\\n\r\t :".split(""),
    "```",
    "-->",
    "fa:fa-x",
    "http://",
    "<b>",
    "é",
    "x",
  );
  const names = fc.array(pieces, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));
  const reportsFor = async (name) => {
    const text = JSON.stringify(name);
    const found = await listing({
      "a.ts": `import { Agent, tool } from "@openai/agents";\nnew Agent({ name: "a", handoffs: [new Agent({ name: ${text}, tools: [tool({ name: ${text}, description: "Deletes it" })] })] });`,
    });
    return { markdown: inventoryAsMarkdown(found), csv: inventoryAsCsv(found) };
  };
  // What is left once every escaped character and all plain words are gone is the page's own markup.
  const markupOf = (markdown) => markdown.replace(/\\.|<!---->|#\d+;/g, "").replace(/[^`*<>[\]|\n#]/g, "");
  const plain = await reportsFor("x");
  await fc.assert(
    fc.asyncProperty(names, async (name) => {
      const { markdown, csv } = await reportsFor(`${name}x`);
      expect(markupOf(markdown)).toBe(markupOf(plain.markdown));
      for (const [, label] of graphIn(markdown).matchAll(/\["(.*)<br>/g))
        expect(label).toMatch(/^(?:[\p{L}\d ]|#\d+;)+$/u);
      const rows = csv
        .split("\n")
        .map((row) => Array.from(row.matchAll(/(?:^|,)("(?:[^"]|"")*"|[^",]*)/g), ([, cell]) => cell));
      expect(rows.map(({ length }) => length)).toEqual([15, 15, 15]);
      expect(rows.flat().filter((cell) => /^"?\s*[=+@-]/.test(cell))).toEqual([]);
    }),
    { numRuns: 60 },
  );
});
