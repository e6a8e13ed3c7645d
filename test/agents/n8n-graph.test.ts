import { expect, test } from "vitest";
import { isSame } from "../../src/agents/terms.js";
import { workflow } from "../support/tools.js";
import { inventoryOf } from "./cases.js";

const SHEET = { __rl: true, mode: "list", value: "1", cachedResultName: "Orders" };
const NODES = {
  Chat: ["ai.chatTrigger", { public: true, authentication: "basicAuth" }],
  Check: ["ai.guardrails", { guardrails: { jailbreak: { threshold: 0.7 } } }],
  Desk: ["ai.agent", { options: {} }],
  Model: ["ai.lmChatOpenAi", { model: "small" }],
  Helper: ["ai.agentTool"],
  Review: ["slackHitlTool", { user: "U1" }],
  Mail: ["gmailTool", { sendTo: "={{ $fromAI('to', `Who`) }}" }, { credentials: { gmail: { id: "1" } } }],
  Rows: ["googleSheetsTool", { documentId: SHEET }],
  Db: ["ai.mcpClientTool", { endpointUrl: "u", include: "selected", includeTools: ["peek"] }],
  Post: ["httpRequest", { method: "POST", body: "a" }],
};
const EDGES = [
  "Chat > Check",
  "Check > Desk",
  "Desk > Post",
  "Helper @ Desk",
  "Review @ Desk",
  "Mail @ Review",
  "Rows @ Helper",
  "Db @ Helper",
];

/** The inventory of the workflow above, after an edit to its export. */
function read(edit = () => {}) {
  const flow = JSON.parse(workflow(NODES, EDGES));
  flow.connections.Model = { ai_languageModel: [[{ node: "Desk" }]] };
  edit(Object.fromEntries(flow.nodes.map((node) => [node.name, node])), flow);
  return inventoryOf({ "flow.json": JSON.stringify(flow) });
}

/** Each option that an edit changes, after the name of what has it. */
async function changedBy(edit) {
  const termsOf = ({ agents, tools, open }) =>
    new Map(
      [...agents, ...tools, ...open].flatMap(({ name, key, options = [] }) =>
        [...options].map(([option, { value }]) => [`${name ?? key}: ${option}`, value]),
      ),
    );
  const [before, after] = [termsOf(await read()), termsOf(await read(edit))];
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (key) => !isSame(before.get(key), after.get(key)),
  );
}

test("agents, sub-agents and the workflow itself are given the nodes of the inventory", async () => {
  const { agents, tools, open } = await read();
  const targets = (agent) => [...agent.tools, ...agent.open, ...agent.handoffs].map(({ to }) => to);
  expect(agents.map((agent) => [agent.name, ...targets(agent).map(({ name, key }) => name ?? key)])).toEqual([
    ["Flow", "Post"],
    ["Flow / Desk", "Helper", "Mail", "Flow / Helper"],
    ["Flow / Helper", "Rows", "Db_peek", "server Db"],
  ]);
  for (const target of agents.flatMap(targets)) expect([...agents, ...tools, ...open]).toContain(target);
});

test.each([
  ["Mail", { sendTo: "all@example.com" }, ["Mail: sendTo"]],
  ["Mail", { operation: "reply", options: { bccList: "x" } }, ["Mail: operation", "Mail: options.bccList"]],
  ["Rows", { documentId: { ...SHEET, value: "2" } }, ["Rows: documentId"]],
  ["Post", { body: "b" }, ["Post: body"]],
  ["Desk", { options: { unheardOf: 1 } }, ["Flow / Desk: options.unheardOf"]],
  ["Helper", { options: { maxIterations: 99 } }, ["Flow / Helper: options.maxIterations"]],
  ["Model", { options: { baseURL: "x" } }, ["Flow / Desk: model.options.baseURL"]],
  ["Review", { user: "U2" }, ["Mail: approval.user"]],
  ["Check", { guardrails: {} }, ["Flow / Desk: guardrails.guardrails"]],
  [
    "Chat",
    { authentication: "none" },
    ["Flow: trigger.authentication", "Flow / Desk: trigger.authentication"],
  ],
  ["Db", { includeTools: [] }, ["server Db: includeTools"]],
  ["Db", { includeTools: ["peek", "wipe"] }, []],
  ["Mail", { subject: "Hi", toolDescription: "Mails", sendTo: "={{ $fromAI('to', `It's for`) }}" }, []],
  ["Rows", { operation: "lookup", documentId: { __rl: true, mode: "id", value: "1" } }, []],
  ["Desk", { text: "Hi", hasOutputParser: true, options: { systemMessage: "Be brief" } }, []],
  ["Model", { model: "large", builtInTools: {}, options: { temperature: 1 } }, []],
  ["Chat", { initialMessages: "Hi", options: { title: "Desk" } }, []],
])("%s with %j changes %j", async (name, parameters, changed) => {
  expect(await changedBy((nodes) => Object.assign(nodes[name].parameters, parameters))).toEqual(changed);
});

test.each([
  ["Mail", { credentials: { gmail: { id: "2" } } }, ["Mail: credentials.gmail"]],
  ["Mail", { type: "n8n-nodes-base.slackTool" }, ["Mail: node type"]],
  ["Check", { onError: "continueRegularOutput" }, ["Flow / Desk: guardrails.onError"]],
  ["Mail", { credentials: { gmail: { id: "1", name: "Ours" } }, position: [9, 9], retryOnFail: true }, []],
  ["Model", { type: "@n8n/n8n-nodes-langchain.lmChatGroq", credentials: { groqApi: { id: "3" } } }, []],
])("%s with the fields %j changes %j", async (name, fields, changed) => {
  expect(await changedBy((nodes) => Object.assign(nodes[name], fields))).toEqual(changed);
});

test.each([
  ["is disabled", ({ Check }) => (Check.disabled = true)],
  ["is bypassed", (_, { connections }) => connections.Chat.main[0].push({ node: "Desk" })],
  ["passes on what fails", (_, { connections }) => connections.Check.main.push([{ node: "Desk" }])],
])("an agent loses a guardrail that %s", async (_, edit) => {
  expect(await changedBy(edit)).toEqual([
    "Flow / Desk: guardrails.guardrails",
    "Flow / Desk: guardrails.node type",
  ]);
});

test("a second trigger counts if outsiders can set it off", async () => {
  const adding =
    (type) =>
    (_, { nodes, connections }) => {
      nodes.push({ name: "More", type });
      connections.More = connections.Chat;
    };
  expect(await changedBy(adding("@n8n/n8n-nodes-langchain.chatTrigger"))).toContain(
    "Flow / Desk: trigger.authentication",
  );
  expect(await changedBy(adding("n8n-nodes-base.manualTrigger"))).toEqual([]);
});

test("a model call is an agent only if it has tools of its own", async () => {
  const nodes = { Plain: ["ai.anthropic"], Coder: ["ai.anthropic", { options: { codeExecution: true } }] };
  expect((await inventoryOf({ "a.json": workflow(nodes) })).agents).toMatchObject([{ name: "Flow / Coder" }]);
});

test("a workflow with more controls than are followed is unread", async () => {
  const nodes = Object.fromEntries(Array.from({ length: 101 }, (_, index) => [`n${index}`, ["webhook"]]));
  expect((await inventoryOf({ "a.json": workflow(nodes) })).open).toMatchObject([{ isUnread: true }]);
});
