import {
  agentName,
  type Attachment,
  callerName,
  entriesOf,
  flagOf,
  type Framework,
  has,
  isNamed,
  option,
  receiverOf,
  resultOf,
} from "../framework.js";
import { serversIn } from "../mcp-servers.js";

export const mastra: Framework = {
  id: "mastra",
  packages: /^@mastra\//,

  // createTool({ id: "wipe", requireApproval: true })
  tool: (call) =>
    /^create\w*Tool$/.test(call.name) && {
      name: option(call, "id"),
      approval: flagOf(call, "requireApproval"),
    },

  agent(call): Attachment[] {
    // new MCPServer({ tools: { wipe } })
    if (isNamed(call, "MCPServer"))
      return [{ agent: "MCP clients", tools: option(call, "tools"), isKeyed: true }];
    // agent.stream(prompt, { toolsets: { files }, clientTools: { ask } })
    if (has(call, "toolsets", "clientTools")) {
      const agent = call.path.includes("Agent()")
        ? agentName(receiverOf(call), "id", "name")
        : callerName(call);
      const sets = [
        ...entriesOf(option(call, "toolsets")).map((entry) => entry.value),
        option(call, "clientTools"),
      ];
      return sets.map((tools) => ({
        agent,
        tools,
        isKeyed: true,
        approval: () => flagOf(call, "requireToolApproval"),
      }));
    }
    if (!isNamed(call, "Agent")) return [];
    // new Agent({ tools: { wipe }, agents: { helper }, workflows: { nightly } })
    const defaults = resultOf(option(call, "defaultOptions", "defaultStreamOptions"));
    const common = {
      agent: agentName(call, "id", "name"),
      isKeyed: true,
      approval: () => flagOf(defaults, "requireToolApproval"),
    };
    return [
      { ...common, tools: option(call, "tools") },
      { ...common, tools: option(call, "agents"), rename: (key) => `agent-${key}` },
      { ...common, tools: option(call, "workflows"), rename: (key) => `workflow-${key}` },
    ];
  },

  // new MCPClient({ servers: { files: { command: "npx" } } })
  open: (call) => isNamed(call, "MCPClient", "MCPConfiguration") && serversIn(option(call, "servers")),
};
