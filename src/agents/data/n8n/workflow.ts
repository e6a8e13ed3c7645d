import { basename } from "node:path";
import { groupByKeys } from "../../../base/group.js";
import type { Node, Span } from "../../../base/source/node.js";
import { type Agent, type Grant, type Inventory, merged, type Options, UNPARSED } from "../../model.js";
import { startOfFile } from "../../place.js";
import { childOf, descendants, optionsOf, textAt } from "../nodes.js";
import { unreadable } from "../unread.js";
import {
  isAiNode,
  isApproval,
  isReviewer,
  isTrigger,
  MAX_CONTROLS,
  WorkflowGraph,
  type WorkflowNode,
} from "./graph.js";
import { optionsFrom, settingsOf } from "./options.js";
import { givenBy } from "./tools.js";

/** Deep enough for a list of exports, and for the API's `{ "data": […] }`. */
const MAX_DEPTH = 2;

const AGENT_TYPE = /^(?:agent|agentTool|openAiAssistant|mcpTrigger)$/;
/** The settings that turn on a model's own tools. */
const OWN_TOOLS = /^(?:builtInTools|options\.(?:codeExecution|webSearch))$/;

const grantOf = <Target>(to: Target) => ({ to });

/** Reads the workflows in a file. They are known by their shape, since an export may have any name. */
export function toolsInWorkflows(top: Node, file: string): Inventory {
  const workflows = descendants(top, MAX_DEPTH).filter((node) => childOf(node, "nodes")?.items);
  return merged(workflows.map((workflow) => inventoryOf(workflow, file)));
}

function inventoryOf(workflow: Node, file: string): Inventory {
  const graph = new WorkflowGraph(workflow);
  const title = textAt(workflow, "name") ?? basename(file, ".json");
  // Most workflows call their agent "AI Agent", so its name alone would not tell two apart.
  const nameOf = (node: string) => `${title} / ${node}`;

  const given = graph.nodes.flatMap((node) => {
    const callers = graph.agentsOf(node);
    const isLoose = callers.length === 0 && /^tool[A-Z]|Tool$/.test(node.type);
    if (node.disabled || isReviewer(node) || isLoose) return [];
    const { tools, open } = givenBy(node, graph, file);
    const holders = callers.length > 0 ? callers.map(nameOf) : [title];
    return tools.length + open.length > 0 ? { node, holders, tools, open } : [];
  });
  const byHolder = groupByKeys(given, ({ holders }) => holders);

  const agentOf = (name: string, span: Span, options: Options) => ({
    name,
    framework: "n8n",
    file,
    span,
    options,
    tools: byHolder.get(name)?.flatMap(({ tools }) => tools.map(grantOf)) ?? [],
    open: byHolder.get(name)?.flatMap(({ open }) => open.map(grantOf)) ?? [],
    handoffs: [] as Grant<Agent>[],
  });
  const byNode = new Map(
    graph.nodes
      .filter((node) => byHolder.has(nameOf(node.name)) || isAgent(node, graph))
      .map((node) => [node, agentOf(nameOf(node.name), node.span, optionsOfAgent(node, graph))]),
  );
  for (const { name, handoffs } of byNode.values()) {
    for (const { node } of byHolder.get(name) ?? []) {
      const to = byNode.get(node);
      if (to) handoffs.push({ to });
    }
  }
  // The workflow itself holds the nodes that no model calls.
  const triggers = byHolder.get(title)?.flatMap(({ node }) => graph.controlsOf(node).filter(isTrigger));
  const itself = triggers
    ? [agentOf(title, startOfFile(file).span, optionsFrom([...new Set(triggers)]))]
    : [];

  const reason = `only ${MAX_CONTROLS} of the workflow's triggers, approvals and guardrails were followed`;
  const unread = graph.controls.length > MAX_CONTROLS ? [unreadable(file, reason, UNPARSED)] : [];
  return merged([{ agents: [...itself, ...byNode.values()], open: unread }, ...given]);
}

/** Whether a node is an agent, even with no tool attached. */
function isAgent(node: WorkflowNode, graph: WorkflowGraph): boolean {
  if (node.disabled || !isAiNode(node) || /^lm[A-Z]|^modelSelector$/.test(node.type)) return false;
  const hasOwnTools = (one: WorkflowNode) =>
    Object.keys(settingsOf(one)).some((name) => OWN_TOOLS.test(name));
  return AGENT_TYPE.test(node.type) || [node, ...graph.partsOf(node)].some(hasOwnTools);
}

function optionsOfAgent(node: WorkflowNode, graph: WorkflowGraph): Options {
  // An approval is an option of the tools that it holds, and what stands before a sub-agent is its caller's.
  const controls =
    graph.agentsOf(node).length > 0 ? [] : graph.controlsOf(node).filter((one) => !isApproval(one));
  return new Map([...optionsOf(settingsOf(node)), ...optionsFrom([...graph.partsOf(node), ...controls])]);
}
