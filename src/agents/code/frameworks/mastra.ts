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

const nameForModel = (key: string) =>
  key
    .replace(/[^\w-]/g, "_")
    .replace(/^(?![a-z_])/i, "_")
    .slice(0, 63);

export const mastra: Framework = {
  id: "mastra",
  packages: /^@mastra\//,
  options: {
    understood: `tools agents workflows toolsets client_tools require_tool_approval
      default_options.require_tool_approval default_stream_options.require_tool_approval`,
    harmless:
      "scorers evals mastra thread resource tracing_options tracing_context suspend_schema resume_schema",
  },

  // createTool({ id: "wipe", requireApproval: true })
  tool: (call) =>
    /^create\w*Tool$/.test(call.name) && {
      name: option(call, "id"),
      approval: flagOf(call, "requireApproval"),
    },

  agent(call): Attachment[] {
    // new MCPServer({ tools: { wipe } })
    if (isNamed(call, "MCPServer")) {
      const common = { agent: agentName(call, "name", "id"), isKeyed: true };
      return [
        { ...common, tools: option(call, "tools") },
        { ...common, tools: option(call, "agents"), rename: (key) => `ask_${key}` },
        { ...common, tools: option(call, "workflows"), rename: (key) => `run_${key}` },
      ];
    }
    // agent.stream(prompt, { toolsets: { files }, clientTools: { ask } })
    if (has(call, "toolsets", "clientTools")) {
      const agent = call.path.includes("Agent()")
        ? agentName(receiverOf(call), "id", "name")
        : callerName(call);
      const given = call.path.includes("Agent()")
        ? { owner: receiverOf(call) }
        : { isModelCall: true, positional: ["prompt"] };
      const sets = [
        ...entriesOf(option(call, "toolsets")).map((entry) => entry.value),
        option(call, "clientTools"),
      ];
      return sets.map((tools) => ({
        ...given,
        agent,
        tools,
        isKeyed: true,
        rename: nameForModel,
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
      approvals: option(defaults, "requireToolApproval"),
    };
    return [
      { ...common, tools: option(call, "tools"), rename: nameForModel },
      { ...common, tools: option(call, "agents"), rename: (key) => nameForModel(`agent-${key}`) },
      { ...common, tools: option(call, "workflows"), rename: (key) => nameForModel(`workflow-${key}`) },
    ];
  },

  // new MCPClient({ servers: { files: { command: "npx" } } })
  open: (call) => isNamed(call, "MCPClient", "MCPConfiguration") && serversIn(option(call, "servers")),
};
