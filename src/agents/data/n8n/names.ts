/** The names under which n8n shows its tools to a model. */
import type { WorkflowNode } from "./graph.js";

export const MAX_NAME_LENGTH = 64;

/** The last version of each type in which the model sees a parameter, and not the node's name. */
const NAMED_BY_PARAMETER: readonly (readonly [type: RegExp, version: number, parameter: string])[] = [
  [/^toolWorkflow$/, 2.1, "name"],
  [/^toolCode$/, 1.1, "name"],
  [/^toolVectorStore$/, 1, "name"],
  [/^vectorStore/, 1.2, "toolName"],
];

/** The last version of each type that has one name, whatever its node is called. */
const FIXED_NAMES: readonly (readonly [type: string, version: number, name: string])[] = [
  ["toolThink", 1, "thinking_tool"],
  ["toolSearXng", Infinity, "searxng-search"],
  ["toolSerpApi", Infinity, "search"],
  ["toolWolframAlpha", Infinity, "wolfram_alpha"],
];

export const slugOf = ({ name }: WorkflowNode) => name.replace(/[^\w-]+/g, "_");

export function nameForModel(node: WorkflowNode): string {
  const { type, version, parameters } = node;
  const key = NAMED_BY_PARAMETER.find(([pattern, last]) => pattern.test(type) && version <= last)?.[2];
  const given = key
    ? parameters[key]
    : FIXED_NAMES.find(([one, last]) => one === type && version <= last)?.[2];
  if (typeof given === "string" && given !== "") return given;
  const slug = slugOf(node);
  return slug.length > MAX_NAME_LENGTH ? slug.slice(0, MAX_NAME_LENGTH).replace(/[_-]+$/, "") : slug;
}

/** A server's tool has as much of its client node's name before it as there is room for. */
export function nameOfServerTool({ name }: WorkflowNode, tool: string): string {
  const room = MAX_NAME_LENGTH - tool.length - 1;
  return room > 0 ? `${name.replace(/[^a-z\d]/gi, "_").slice(0, room)}_${tool}` : tool;
}
