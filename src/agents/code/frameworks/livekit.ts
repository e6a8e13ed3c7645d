import { agentName, type Framework, isNamed, nameOf, option, union } from "../framework.js";
import { serverIn } from "../mcp-servers.js";

export const livekit: Framework = {
  id: "livekit",
  packages: /^(livekit\.agents\.|@livekit\/agents\.)/,
  options: {
    understood: "tools mcp_servers",
    harmless: "stt tts vad turn_detection chat_ctx userdata allow_interruptions raw_schema",
  },

  // @function_tool()
  // llm.tool({ description, execute })
  tool: (call) =>
    isNamed(call, "function_tool", "tool") && (call.source.isPython ? { name: nameOf(call) } : {}),

  // Agent(instructions="Help.", tools=[peek])
  agent: (call) =>
    isNamed(call, "Agent", "AgentSession") && {
      agent: agentName(call, "id"),
      tools: union([option(call, "tools"), option(call, "mcp_servers")]),
      isKeyed: !call.source.isPython,
    },

  // mcp.MCPServerHTTP(url="https://example.com/mcp")
  open: (call) => /^MCPServer\w+$/.test(call.name) && serverIn(call),
};
