import { basename } from "node:path";
import { isList, valueAt } from "../../../base/data.js";
import type { Node } from "../../../base/source/node.js";
import { quote } from "../../../base/text/escape.js";
import { classify } from "../../effect.js";
import { type Inventory, merged, type OpenPlace, type Tool } from "../../model.js";
import { childOf, descendants, textAt } from "../nodes.js";
import { effectOfNode } from "./effect.js";
import { isReviewer, isTrigger, WorkflowGraph, type WorkflowNode } from "./graph.js";
import { nameForModel, nameOfServerTool } from "./names.js";

/** Deep enough for a list of exports, and for the API's `{ "data": […] }`. */
const MAX_DEPTH = 2;

/** n8n's own nodes that only move or reshape data, or call a model. Any other node is taken to call a service. */
const INSIDE_THE_WORKFLOW = new Set(
  `aggregate aiTransform code compareDatasets compression convertToFile crypto dateTime debugHelper editImage
  evaluation executeWorkflow executionData extractFromFile filter form function functionItem html htmlExtract
  iCal if itemLists jwt limit markdown merge moveBinaryData noOp openAi quickChart readPDF removeDuplicates
  renameKeys respondToWebhook set simulate sort splitInBatches splitOut spreadsheetFile stickyNote
  stopAndError summarize switch timeSaved totp wait xml`.split(/\s+/),
);

const isAiNode = (node: WorkflowNode) => node.package === "@n8n/n8n-nodes-langchain";
const isMcpClient = (node: WorkflowNode) => /^mcp\w*Client/.test(node.type);

/** Reads the workflows in a file. They are known by their shape, since an export may have any name. */
export function toolsInWorkflows(top: Node, file: string): Inventory {
  const workflows = descendants(top, MAX_DEPTH).filter((node) => childOf(node, "nodes")?.items);
  const found = workflows.map((workflow) => {
    const graph = new WorkflowGraph(workflow);
    const title = textAt(workflow, "name") ?? basename(file, ".json");
    const active = graph.nodes.filter((node) => !node.disabled && !isReviewer(node));
    const used = active.filter(
      (node) => !/^tool[A-Z]|Tool$/.test(node.type) || graph.agentsOf(node).length > 0,
    );
    return {
      tools: used.flatMap((node) => toolsOf(node, graph, title, file)),
      open: used.flatMap((node) => openPlaceOf(node, file) ?? []),
    };
  });
  return merged(found);
}

function toolsOf(node: WorkflowNode, graph: WorkflowGraph, title: string, file: string): Tool[] {
  const callers = graph.agentsOf(node);
  if (callers.length === 0 && !callsService(node)) return [];
  const gate = graph.approvalOf(node);
  const common = {
    file,
    span: node.span,
    framework: "n8n",
    ...(gate !== undefined && { approval: `the node ${quote(gate)}` }),
    // Most workflows call their agent "AI Agent", so its name alone would not tell two apart.
    agents: (callers.length > 0 ? callers.map((caller) => `${title} / ${caller}`) : [title]).map((name) => ({
      name,
      at: { file, span: node.span },
    })),
    definition: { type: `${node.package}.${node.type}` },
  };
  if (isAiNode(node) && isMcpClient(node) && callers.length > 0) {
    const { include, includeTools } = node.parameters;
    const selected = include === "selected" && isList(includeTools) ? includeTools : [];
    return selected
      .filter((name) => typeof name === "string")
      .map((name) => ({ name: nameOfServerTool(node, name), ...common, ...classify({ name }) }));
  }
  const name = callers.length > 0 ? nameForModel(node) : node.name;
  const classification = effectOfNode(node, name);
  // To label a mail and to send one are both writes, so the diff must see more than the effect.
  const { resource, operation } = node.parameters;
  const definition = {
    ...common.definition,
    ...(classification.effect !== "read" && { resource, operation }),
  };
  return [{ name, ...common, ...classification, definition }];
}

function callsService(node: WorkflowNode): boolean {
  if (isTrigger(node)) return false;
  if (!isAiNode(node)) return node.package !== "n8n-nodes-base" || !INSIDE_THE_WORKFLOW.has(node.type);
  // A vector store with no mode only serves another node.
  const isStep =
    /^(?:insert|update|load)$/.test(String(node.parameters.mode)) || /(?:Insert|Load)$/.test(node.type);
  return isMcpClient(node) || (/^vectorStore(?!InMemory)/.test(node.type) && isStep);
}

function openPlaceOf(node: WorkflowNode, file: string): OpenPlace | undefined {
  const { name, type, span, parameters } = node;
  if (isMcpClient(node)) {
    const { endpointUrl, sseEndpoint, include, includeTools, excludeTools, tool, toolName } = parameters;
    const url = [endpointUrl, sseEndpoint].find((value) => typeof value === "string");
    // The diff shows a change to a list of selected tools as tools added or removed.
    const other = {
      include,
      excludeTools,
      tool: tool ?? toolName,
      ...(include !== "selected" && { includeTools }),
    };
    const reason = `the node ${quote(name)} uses an MCP server, which lists its tools only when it runs`;
    return {
      file,
      span,
      reason,
      key: `server ${name}`,
      server: { name, url, args: [], env: {}, headers: {}, other },
    };
  }
  if (type !== "toolWorkflow" && type !== "executeWorkflow") return undefined;
  const id = valueAt(parameters, ["workflowId", "value"]) ?? parameters.workflowId;
  const target = typeof id === "string" || typeof id === "number" ? String(id) : "";
  return {
    file,
    span,
    reason: `the node ${quote(name)} runs a workflow by its id`,
    key: `workflow ${target}`,
  };
}
