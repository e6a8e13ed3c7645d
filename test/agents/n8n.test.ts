import { expect, test } from "vitest";
import { listed, workflow } from "../support/tools.js";

const list = (...args) => listed({ "any name.json": workflow(...args) });
const AGENT = { Agent: ["ai.agent"] };
const ASK = ["slack", { operation: "sendAndWait" }];

test("lists attached tools as the model sees them, and nodes that call a service by their own name", async () => {
  const { tools, open } = await list(
    {
      ...AGENT,
      Hook: ["webhook"],
      Shape: ["set"],
      Model: ["ai.lmChatOpenAi"],
      "Send a note!": ["gmailTool"],
      Old: ["ai.toolCode", { name: "add_numbers" }, { typeVersion: 1.1 }],
      "Sub flow": ["ai.toolWorkflow", { name: "ignored", workflowId: { value: "abc" } }],
      Loose: ["gmailTool"],
      Off: ["slack", {}, { disabled: true }],
      "Tell the team": ["slack"],
    },
    [
      "Hook > Shape",
      "Shape > Agent",
      "Agent > Tell the team",
      "Send a note! @ Agent",
      "Old @ Agent",
      "Sub flow @ Agent",
    ],
  );
  expect(tools.map(({ name }) => name)).toEqual(["Send_a_note_", "add_numbers", "Sub_flow", "Tell the team"]);
  expect(open.map(({ reason }) => reason)).toEqual(['the node "Sub flow" runs a workflow by its id']);
});

test.each([
  ["gmail", {}, "write"],
  ["gmail", { resource: "label" }, "read"],
  ["gmail", { operation: "getAll" }, "read"],
  ["gmail", { operation: "markAsRead" }, "write"],
  ["googleSheets", {}, "read"],
  ["googleSheets", { resource: "spreadsheet" }, "write"],
  ["googleSheets", { operation: "clear" }, "destructive"],
  ["googleSheets", { operation: "={{ $json.what }}" }, "unknown"],
  ["rocketchat", { resource: "subscriptions", operation: "read" }, "write"],
  ["theHiveProject", { operation: "status" }, "write"],
  ["git", { operation: "status" }, "read"],
  ["someNewService", {}, "unknown"],
  ["postgres", { operation: "executeQuery", query: "SELECT * FROM t" }, "read"],
  ["postgres", { operation: "executeQuery", query: "=SELECT * FROM t WHERE {{ $fromAI('x') }}" }, "unknown"],
  ["postgres", { operation: "executeQuery", query: "={{ $fromAI('sql') }}" }, "destructive"],
  ["httpRequest", { url: "https://example.com/a" }, "read"],
  ["httpRequest", { method: "POST", url: "=https://example.com/{{ $json.id }}/cancel" }, "destructive"],
  ["executeCommand", {}, "destructive"],
  ["ai.vectorStoreQdrant", { mode: "insert" }, "write"],
])("%s with %j is %s", async (type, parameters, effect) => {
  expect((await list({ Node: [type, parameters] })).tools).toMatchObject([{ effect }]);
});

test.each([
  ["every way passes it", ["Hook > Ask", "Ask > If", "If > Pay"], ASK, true],
  ["a loop leads back", ["Hook > Ask", "Ask > Pay", "Pay > If", "If > Pay"], ASK, true],
  ["one way goes round it", ["Hook > Ask", "Ask > Pay", "Hook > If", "If > Pay"], ASK, false],
  ["it comes afterwards", ["Hook > Pay", "Pay > Ask"], ASK, false],
  ["it is disabled", ["Hook > Ask", "Ask > Pay"], [...ASK, { disabled: true }], false],
  ["it does not wait", ["Hook > Ask", "Ask > Pay"], ["slack"], false],
])("an approval node where %s", async (_, edges, Ask, isHeld) => {
  const { tools } = await list({ Hook: ["webhook"], Ask, If: ["if"], Pay: ["stripe"] }, edges);
  expect(tools.find(({ name }) => name === "Pay").approval).toBe(isHeld ? 'the node "Ask"' : undefined);
});

test("a human review holds the tools behind it, unless an agent also has them directly", async () => {
  const nodes = { ...AGENT, Review: ["slackHitlTool"], Mail: ["gmailTool"], Post: ["slackTool"] };
  const { tools } = await list(nodes, ["Review @ Agent", "Mail @ Review", "Post @ Review", "Post @ Agent"]);
  expect(tools.map(({ name, approval }) => [name, approval])).toEqual([
    ["Mail", 'the node "Review"'],
    ["Post", undefined],
  ]);
});

test("an MCP client is an open place, with the tools that it selects", async () => {
  const parameters = {
    endpointUrl: "https://example.com/SECRET",
    include: "selected",
    includeTools: ["drop_table"],
  };
  const found = await list({ ...AGENT, Db: ["ai.mcpClientTool", parameters] }, ["Db @ Agent"]);
  expect(found).toMatchObject({ tools: [{ name: "Db_drop_table", effect: "destructive" }], open: [{}] });
  expect(JSON.stringify(found)).not.toContain("SECRET");
});

test.each([
  ["Ponder", ["ai.toolThink", {}, { typeVersion: 1.1 }], "Ponder"],
  ["Web", ["ai.toolSerpApi"], "search"],
  ["Short!", ["gmailTool"], "Short_"],
  [
    "a-".repeat(40),
    ["ai.mcpClientTool", { include: "selected", includeTools: ["go"] }],
    `${"a_".repeat(30)}a_go`,
  ],
])("the model sees %s under the name that n8n gives it", async (node, written, name) => {
  expect((await list({ ...AGENT, [node]: written }, [`${node} @ Agent`])).tools).toMatchObject([{ name }]);
});

test("reads a list of exports, and what it can of a damaged one", async () => {
  const one = workflow({ Post: ["slack"] });
  const { tools, open } = await listed({ "all.json": `[${one}, ${one}]`, "pasted.json": `${one} A title` });
  expect(tools.map(({ file }) => file)).toEqual(["all.json", "all.json", "pasted.json"]);
  expect(open).toMatchObject([{ file: "pasted.json", reason: expect.stringContaining("not valid JSON") }]);
});

test("a long chain costs no stack", async () => {
  const steps = Array.from({ length: 5000 }, (_, index) => `n${index}`);
  const nodes = { Ask: ASK, ...Object.fromEntries(steps.map((name) => [name, ["noOp"]])), Pay: ["stripe"] };
  const edges = ["Ask", ...steps].map((name, index) => `${name} > ${steps[index] ?? "Pay"}`);
  expect((await list(nodes, edges)).tools.at(-1)).toMatchObject({ name: "Pay", approval: 'the node "Ask"' });
});
