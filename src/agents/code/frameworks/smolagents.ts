import {
  agentName,
  argument,
  type Call,
  type Definition,
  elementsOf,
  type Framework,
  isNamed,
  isOn,
  nameOf,
  NOTHING,
  option,
  optionsOf,
  union,
  unknownToolkit,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

const PYTHON: Definition = { name: "python_interpreter", effect: "destructive" };
const WEB: Definition[] = [
  { name: "web_search", effect: "read" },
  { name: "visit_webpage", effect: "read" },
];

/** What an agent gets with no entry in `tools`. A CodeAgent runs whatever Python the model writes. */
function grantedTo(agent: Call): Definition[] {
  const hasBaseTools = isOn(option(agent, "add_base_tools"));
  const helpers = elementsOf(option(agent, "managed_agents"), agent).flatMap((helper) => optionsOf(helper));
  return [
    ...(hasBaseTools || agent.name === "CodeAgent" ? [PYTHON] : []),
    ...(hasBaseTools ? WEB : []),
    ...helpers.map((helper): Definition => ({ name: option(helper, "name"), effect: "unknown" })),
  ];
}

export const smolagents: Framework = {
  id: "smolagents",
  packages: /^smolagents\./,
  words: /smolagents/,
  options: {
    understood: "tools add_base_tools managed_agents",
    harmless: "task prompt_templates planning_interval reset additional_args images provide_run_summary",
  },
  library: {
    ApiWebSearchTool: ["web_search", "read"],
    DuckDuckGoSearchTool: ["web_search", "read"],
    FinalAnswerTool: ["final_answer", "read"],
    GoogleSearchTool: ["web_search", "read"],
    PythonInterpreterTool: ["python_interpreter", "destructive"],
    SpeechToTextTool: ["transcriber", "read"],
    UserInputTool: ["user_input", "read"],
    VisitWebpageTool: ["visit_webpage", "read"],
    WebSearchTool: ["web_search", "read"],
    WikipediaSearchTool: ["wikipedia_search", "read"],
  },

  tool(call) {
    // @tool
    if (isNamed(call, "tool")) return { name: nameOf(call) };
    // Tool.from_space("owner/space", name="draw")
    return isNamed(call, "from_space") && { name: argument(call, 1, "name") };
  },

  // Tool.from_langchain(wikipedia)
  toolset: (call) => isNamed(call, "from_langchain") && { tools: argument(call, 0, "langchain_tool") },

  // CodeAgent(tools=[peek], add_base_tools=True, managed_agents=[helper])
  agent: (call) =>
    isNamed(call, "CodeAgent", "ToolCallingAgent") && {
      agent: agentName(call, "name"),
      tools: argument(call, 0, "tools"),
      granted: grantedTo(call),
      positional: ["tools", "model"],
    },

  open(call) {
    // MCPClient(StdioServerParameters(command="npx"))
    if (isNamed(call, "MCPClient", "from_mcp")) {
      const settings = optionsOf(argument(call, 0, "server_parameters"));
      return settings
        .flatMap((one) =>
          one.kind === "list" ? elementsOf(one, call).flatMap((item) => optionsOf(item)) : one,
        )
        .map((server) => {
          const opening = "span" in server && serverIn(server);
          // `trust_remote_code` and its like are given to the call.
          return (
            opening && {
              ...opening,
              settings: union([opening.settings ?? NOTHING, call.keywords ?? NOTHING]),
              understood: `${opening.understood ?? ""} server_parameters`,
            }
          );
        });
    }
    // load_tool("owner/tool")
    return isNamed(call, "load_tool", "from_hub") && unknownToolkit(call.name);
  },
};
