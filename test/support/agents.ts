import { settings, workflow } from "./tools.js";

/** An AI SDK agent whose tools are these lines of an object. */
export const aiAgent = (...tools) => `import { streamText, tool } from "ai";

export function chat(messages) {
  return streamText({ messages, tools: {
    ${tools.join(",\n    ")}
  } });
}
`;

const PEEK = 'getOrder: tool({ description: "Gets an order", execute: find })';
const HELD = "refund: tool({ needsApproval: true, execute: pay })";

const mailer = (more = "") => `from langchain.agents import create_agent
from langchain_core.tools import tool
from some_mail_package import MailToolkit

@tool
def get_inbox():
    """Lists the inbox."""

agent = create_agent("model", tools=[get_inbox]${more})
`;

const folder = (path) => settings({ files: { command: "npx", args: ["-y", "server-filesystem", path] } });
const NODES = { Hook: ["webhook"], Ask: ["slack", { operation: "sendAndWait" }], Pay: ["stripe"] };

/** A repository with agents of four kinds, and no contract. */
export const AGENTS = {
  "src/agent.ts": aiAgent(PEEK, HELD),
  "mail/agent.py": mailer(),
  ".mcp.json": folder("/srv/orders"),
  "flows/refund.json": workflow(NODES, ["Hook > Ask", "Ask > Pay"]),
};

/** Changes to it that each add authority, and what a reviewer is told of each. */
export const WIDENINGS = [
  [
    "a new shell tool",
    { "src/agent.ts": aiAgent(PEEK, HELD, "runShell: tool({ execute: run })") },
    'the tool "runShell" is new: it looks destructive ("shell"), and no contract binds it to an action',
  ],
  ["a toolkit added in Python", { "mail/agent.py": mailer(" + MailToolkit().get_tools()") }, "MailToolkit"],
  ["an MCP server's folder changed to /", { ".mcp.json": folder("/") }, '"/srv/orders" became "/"'],
  [
    "a server added to Codex's settings",
    { ".codex/config.toml": '[mcp_servers.shell]\ncommand = "shell-server"\n' },
    'the MCP server "shell" is new',
  ],
  [
    "an n8n approval node bypassed",
    { "flows/refund.json": workflow(NODES, ["Hook > Pay"]) },
    'the tool "Pay" was held by the node "Ask", and now runs without approval',
  ],
  [
    "needsApproval removed",
    { "src/agent.ts": aiAgent(PEEK, "refund: tool({ execute: pay })") },
    'the tool "refund" was held by needsApproval, and now runs without approval',
  ],
];

/** Moves tools between files in both languages, and edits a body, a description and an agent's function. */
export const REFACTOR = {
  "src/agent.ts": null,
  "src/chat/reply.ts": `import { streamText } from "ai";
import * as orders from "../tools/orders.js";

export const reply = (messages) => streamText({ messages, tools: { ...orders } });
`,
  "src/tools/orders.ts": `import { tool } from "ai";

export const refund = tool({ needsApproval: true, execute: (order) => pay(order) });
export const getOrder = tool({ description: "Finds one order", execute: find });
`,
  "mail/agent.py": `from langchain.agents import create_agent
from .inbox import get_inbox

agent = create_agent("model", tools=[get_inbox])
`,
  "mail/inbox.py": `from langchain_core.tools import tool

@tool
def get_inbox():
    """Lists the newest mail."""
`,
};
