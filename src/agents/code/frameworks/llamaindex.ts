import { agentName, argument, type Framework, has, isNamed, nameOf, option } from "../framework.js";
import { serverIn } from "../mcp-servers.js";

export const llamaindex: Framework = {
  id: "llamaindex",
  packages: /^(llama_index\.|llamaindex\.|@llamaindex\/)/,
  options: { understood: "tools tools_or_functions", harmless: "ctx user_msg initial_state query_engine" },

  tool(call) {
    // FunctionTool.from_defaults(peek, name="look")
    // tool({ name: "peek", execute })
    if (isNamed(call, "tool") || /\.FunctionTool\.from(_defaults)?$/.test(call.path))
      return { name: nameOf(call) };
    // QueryEngineTool(engine, metadata=ToolMetadata(name="docs"))
    if (!/\.QueryEngineTool(\.from_defaults)?$/.test(call.path)) return undefined;
    const named = has(call, "metadata") ? option(call, "metadata") : call;
    return { name: has(named, "name") ? option(named, "name") : "query_engine_tool", effect: "read" };
  },

  // FunctionAgent(tools=[peek])
  // ReActAgent.from_tools([peek])
  agent: (call) =>
    /agent$|^from_tools|^AgentWorkflow$/i.test(call.name) && {
      agent: agentName(call, "name"),
      tools: call.name.startsWith("from_")
        ? argument(call, 0, "tools", "tools_or_functions")
        : option(call, "tools"),
      positional: call.name.startsWith("from_") ? ["tools"] : [],
    },

  // BasicMCPClient("npx", args=["server"])
  open: (call) => isNamed(call, "BasicMCPClient", "mcp") && serverIn(call),
};
