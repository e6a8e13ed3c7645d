import { expect, test } from "vitest";
import { listAgents, listTools } from "../../lib/index.js";
import { summariesOf } from "../../src/agents/summary.js";
import { agentsAsText } from "../../src/report/agents.js";
import { aclint, project } from "../support/project.js";
import { settings } from "../support/tools.js";

const DESK = `from agents import Agent, function_tool
from agents.mcp import MCPServerStdio

@function_tool
def get_order(id): ...

@function_tool(needs_approval=True)
def delete_order(id): ...

@function_tool
def send_mail(to): ...

files = MCPServerStdio(params={"command": "npx", "env": {"KEY": "SECRET"}})
billing = Agent(name="billing", tools=[get_order, delete_order])
desk = Agent(name="desk", tools=[get_order], mcp_servers=[files], handoffs=[billing])
`;

test("lists each agent with what it is given, then what no agent gets", () => {
  expect(aclint(["agents", "list"], { cwd: project({ "desk.py": DESK }) })).toEqual({
    status: 0,
    stderr: "",
    stdout: `Most dangerous: desk (medium), as it can call any tool of the MCP server "unnamed"

desk (openai-agents) at desk.py:15
  read         get_order
  server       unnamed    at desk.py:13
  handoff      billing

billing (openai-agents) at desk.py:14
  read         get_order
  destructive  delete_order  held by needs_approval

No agent is seen to get these:

desk.py (openai-agents)
  11  write        send_mail  "send"

2 agents. 3 tools: 1 destructive, 1 write, 1 read. There may be more in 1 open place
`,
  });
});

test("the JSON is what the library gives, with the tools and open places of the other list", async () => {
  const cwd = project({ "desk.py": DESK });
  const printed = JSON.parse(aclint(["agents", "list", "--format", "json"], { cwd }).stdout);
  expect(printed).toEqual(await listAgents([], { cwd }));
  const { agents, ...rest } = printed;
  expect(rest).toEqual(await listTools([], { cwd }));
  expect(agents[0]).toEqual({
    name: "desk",
    framework: "openai-agents",
    file: "desk.py",
    line: 15,
    tools: ["get_order"],
    servers: ["unnamed"],
    handoffs: ["billing"],
    danger: "medium",
    why: 'it can call any tool of the MCP server "unnamed"',
  });
  expect(rest.tools.map(({ name, agents }) => [name, agents])).toEqual([
    ["get_order", ["billing", "desk"]],
    ["delete_order", ["billing"]],
    ["send_mail", []],
  ]);
});

test.each(["text", "json", "markdown", "csv"])("no server's secret is in the %s", (format) => {
  const files = { command: "npx", args: ["--key", "SECRET"], env: { A: "SECRET" } };
  const cwd = project({ "desk.py": DESK, ".mcp.json": settings({ files }) });
  const { stdout } = aclint(["agents", "list", "--format", format], { cwd });
  expect(stdout).toContain("files");
  expect(stdout).not.toContain("SECRET");
});

test("finding nothing is no failure, but a wrong path is", () => {
  const cwd = project();
  expect(aclint(["agents", "list"], { cwd })).toMatchObject({
    status: 0,
    stdout: "No agents found. No tools found\n",
  });
  expect(aclint(["agents", "list", "scr"], { cwd }).status).toBe(2);
});

const agent = (name, grants) => ({ name, framework: "x", tools: [], open: [], handoffs: [], ...grants });

function textOf(...agents) {
  const none = { tools: [], open: [] };
  const summaries = summariesOf(agents, () => ({ file: "a.py", line: 1 }));
  const assessed = summaries.map((summary) => ({ agent: summary, danger: "low", why: "" }));
  return agentsAsText({ agents: assessed, all: none, ungiven: none }, false).split("\n\n").slice(1, -1);
}

test("says what holds each grant, and leaves out those that a filter keeps out", () => {
  const tool = (name, fields) => ({ name, effect: "write", ...fields });
  const when = [[{ test: "isAdmin", holds: true }]];
  const idle = agent("idle");
  const gated = { name: "db", command: "aclint", args: ["mcp", "run", "--", "db"] };
  const desk = agent("desk", {
    tools: [
      { to: tool("always"), when: [...when, []] },
      { to: tool("never"), when: [] },
      { to: tool("inner", { guard: new Map() }) },
      { to: tool("seen"), guard: new Map([["observe", { value: "true" }]]) },
      { to: tool("pay", { approval: "ask", approvalIsConditional: true }), when, guard: new Map() },
    ],
    open: [
      { to: { server: gated } },
      { to: { reason: "a toolkit" }, when },
      { to: { reason: "never" }, when: [] },
    ],
    handoffs: [{ to: idle, when: [] }],
  });
  desk.handoffs.push({ to: desk, when });
  expect(textOf(desk, idle)).toEqual([
    `desk (x) at a.py:1
  write        always
  write        inner   behind aclint's enforcer
  write        seen
  write        pay     some calls held by ask; behind aclint's enforcer; given on a condition
  server       db      at a.py:1; behind aclint's enforcer
  open         a toolkit  at a.py:1; given on a condition
  handoff      desk    given on a condition`,
    "idle (x) at a.py:1\n  no tools found",
  ]);
});

test("every name stays text", () => {
  const name = "x\n::error::\u001b[2J";
  const one = agent(name, {
    tools: [{ to: { name, effect: "read", approval: name } }],
    open: [{ to: { server: { name, args: [] } } }, { to: { reason: name } }],
  });
  one.handoffs.push({ to: one });
  expect(textOf(one).join().split("x\ufffd::error::\ufffd[2J")).toHaveLength(7);
});
