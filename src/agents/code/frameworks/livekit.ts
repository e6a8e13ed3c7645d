import {
  agentName,
  type Call,
  entriesOf,
  type Framework,
  isNamed,
  lineageOf,
  listOf,
  nameOf,
  option,
  optionsOf,
  union,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

/** An agent's class gives it each of its marked methods. */
function methodsOf({ subclass }: Call) {
  const members = (subclass ? lineageOf(subclass) : []).flatMap((one) => entriesOf(one));
  return listOf(
    members.flatMap(({ value }) => optionsOf(value)).filter((one) => isNamed(one, "function_tool")),
  );
}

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
      agent: call.subclass?.node.name?.name ?? agentName(call, "id"),
      tools: union([option(call, "tools"), option(call, "mcp_servers"), methodsOf(call)]),
      isKeyed: !call.source.isPython,
    },

  // mcp.MCPServerHTTP(url="https://example.com/mcp")
  open: (call) => /^MCPServer\w+$/.test(call.name) && serverIn(call),
};
