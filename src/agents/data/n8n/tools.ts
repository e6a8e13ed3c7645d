/** What one n8n node gives an agent or a workflow: tools, and a place where they cannot be known. */
import { type Data, isList, valueAt } from "../../../base/data.js";
import { quote } from "../../../base/text/escape.js";
import { classify } from "../../effect.js";
import type { OpenPlace, Tool } from "../../model.js";
import { termOfData } from "../../terms.js";
import { optionsOf } from "../nodes.js";
import { effectOfNode } from "./effect.js";
import { isAiNode, isApproval, isTrigger, type WorkflowGraph, type WorkflowNode } from "./graph.js";
import { MAX_NAME_LENGTH, nameForModel, nameOfServerTool, slugOf } from "./names.js";
import { NODE_TYPE, optionsFrom, settingsOf, without } from "./options.js";

/** n8n's own nodes that only move or reshape data, or call a model. Any other node is taken to call a service. */
const INSIDE_THE_WORKFLOW = new Set(
  `aggregate aiTransform code compareDatasets compression convertToFile crypto dateTime debugHelper editImage
  evaluation executeWorkflow executionData extractFromFile filter form function functionItem html htmlExtract
  iCal if itemLists jwt limit markdown merge moveBinaryData noOp openAi quickChart readPDF removeDuplicates
  renameKeys respondToWebhook set simulate sort splitInBatches splitOut spreadsheetFile stickyNote
  stopAndError summarize switch timeSaved totp wait xml`.split(/\s+/),
);

const isMcpClient = (node: WorkflowNode) => /^mcp\w*Client/.test(node.type);

export function givenBy(
  node: WorkflowNode,
  graph: WorkflowGraph,
  file: string,
): { tools: Tool[]; open: OpenPlace[] } {
  const isForModel = graph.agentsOf(node).length > 0;
  const place = openPlaceOf(node);
  const isTool = isForModel || callsService(node);
  if (!place && !isTool) return { tools: [], open: [] };

  const at = { file, span: node.span };
  // An open place has the node's settings, and a sub-agent has its own, so that a change is told once.
  const isProxy = place !== undefined || node.type === "agentTool";
  const settings = isProxy ? { [NODE_TYPE]: settingsOf(node)[NODE_TYPE] } : settingsOf(node);
  const others = optionsFrom([
    ...graph.controlsOf(node).filter(isApproval),
    ...(isProxy ? [] : graph.partsOf(node)),
  ]);
  const withOthers = (own: Data) => new Map([...optionsOf(own), ...others]);
  const open = place ? [{ ...at, ...place.fields, options: withOthers(place.settings) }] : [];
  if (!isTool) return { tools: [], open };

  const gate = graph.approvalOf(node);
  const common = {
    ...at,
    framework: "n8n",
    ...(gate !== undefined && { approval: `the node ${quote(gate)}` }),
  };
  if (isAiNode(node) && isMcpClient(node) && isForModel) {
    const tools = selectedBy(node).map((name) => ({
      name: nameOfServerTool(node, name),
      writtenName: name,
      ...common,
      ...classify({ name }),
    }));
    return { tools, open };
  }
  const name = isForModel ? nameForModel(node) : node.name;
  const classification = effectOfNode(node, name);
  // To label a mail and to send one are both writes, so the diff must see more than the effect.
  const options = withOthers(
    classification.effect === "read" ? without(settings, ["resource", "operation"]) : settings,
  );
  return {
    tools: [
      {
        name,
        ...(isForModel && { writtenName: slugOf(node).slice(0, MAX_NAME_LENGTH) }),
        ...common,
        ...classification,
        options,
        code: termOfData(settingsOf(node)),
      },
    ],
    open,
  };
}

function callsService(node: WorkflowNode): boolean {
  if (isTrigger(node)) return false;
  if (!isAiNode(node)) return node.package !== "n8n-nodes-base" || !INSIDE_THE_WORKFLOW.has(node.type);
  // A vector store with no mode only serves another node.
  const isStep =
    /^(?:insert|update|load)$/.test(String(node.parameters.mode)) || /(?:Insert|Load)$/.test(node.type);
  return isMcpClient(node) || (/^vectorStore(?!InMemory)/.test(node.type) && isStep);
}

function selectedBy({ parameters: { include, includeTools } }: WorkflowNode): string[] {
  return include === "selected" && isList(includeTools)
    ? includeTools.filter((name) => typeof name === "string")
    : [];
}

/** The settings are those that the other fields do not hold. */
function openPlaceOf(
  node: WorkflowNode,
): { fields: Pick<OpenPlace, "reason" | "key" | "server">; settings: Data } | undefined {
  const { name, type, parameters } = node;
  if (isMcpClient(node)) {
    const url = [parameters.endpointUrl, parameters.sseEndpoint].find((value) => typeof value === "string");
    const reason = `the node ${quote(name)} uses an MCP server, which lists its tools only when it runs`;
    // The diff shows a change to a selection as tools added or removed. But an empty one selects them all.
    const selection = selectedBy(node).length > 0 ? { includeTools: "some" } : {};
    const address = url === parameters.endpointUrl ? "endpointUrl" : "sseEndpoint";
    return {
      fields: { reason, key: `server ${name}`, server: { name, url, args: [], env: {}, headers: {} } },
      settings: { ...without(settingsOf(node), [address]), ...selection },
    };
  }
  if (type !== "toolWorkflow" && type !== "executeWorkflow") return undefined;
  const id = valueAt(parameters, ["workflowId", "value"]) ?? parameters.workflowId;
  const target = typeof id === "string" || typeof id === "number" ? String(id) : "";
  return {
    fields: { reason: `the node ${quote(name)} runs a workflow by its id`, key: `workflow ${target}` },
    settings: without(settingsOf(node), ["workflowId"]),
  };
}
