import { listTools } from "../../lib/index.js";
import { project } from "./project.js";

export const json = (value) => JSON.stringify(value, null, 2);

/** What the built library lists in a folder of these files. */
export const listed = (files, paths = []) => listTools(paths, { cwd: project(files) });

/** A saved `tools/list` result. A tool is its name, or its fields. */
export const toolList = (...tools) =>
  json({
    tools: tools.map((tool) => ({
      ...(typeof tool === "string" ? { name: tool } : tool),
      inputSchema: { type: "object" },
    })),
  });

export const settings = (mcpServers) => json({ mcpServers });

/**
 * An n8n export. Each node is `name: [type, parameters, other fields]`, where a type that starts with `ai.`
 * is one of the AI nodes. An edge is "A > B", or "Tool @ Agent" for a tool.
 */
export function workflow(nodes, edges = [], name = "Flow") {
  const connections = {};
  for (const edge of edges) {
    const [, from, arrow, node] = /^(.*) ([>@]) (.*)$/.exec(edge);
    const type = arrow === ">" ? "main" : "ai_tool";
    ((connections[from] ??= {})[type] ??= [[]])[0].push({ node, type, index: 0 });
  }
  const fullType = (type) =>
    type.startsWith("ai.") ? `@n8n/n8n-nodes-langchain.${type.slice(3)}` : `n8n-nodes-base.${type}`;
  return json({
    name,
    nodes: Object.entries(nodes).map(([name, [type, parameters = {}, fields]]) => ({
      parameters,
      name,
      type: fullType(type),
      typeVersion: 2.2,
      ...fields,
    })),
    connections,
  });
}
