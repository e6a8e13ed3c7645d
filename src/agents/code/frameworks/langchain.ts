import {
  agentName,
  approvalBy,
  argument,
  type Call,
  callerName,
  elementsOf,
  type Framework,
  has,
  isNamed,
  nameOf,
  namesIn,
  option,
  textOf,
  union,
  unknownToolkit,
} from "../framework.js";
import { serversIn } from "../mcp-servers.js";
import { LANGCHAIN_TOOLS } from "./langchain-tools.js";

function approvalIn(agent: Call, name: string) {
  // create_agent(middleware=[HumanInTheLoopMiddleware(interrupt_on={"wipe": True})])
  const holders = union([agent, ...elementsOf(option(agent, "middleware"), agent)]);
  const byName = ["interruptOn", "interrupt_on"].map((key) =>
    approvalBy(key, option(option(holders, key), name)),
  );
  // create_react_agent(interrupt_before=["tools"])
  const pausesFirst = (key: string) =>
    elementsOf(option(agent, key), agent).some((node) => textOf(node) === "tools");
  const flag = ["interruptBefore", "interrupt_before"].find(pausesFirst);
  return flag ? { flag } : byName.find(Boolean);
}

export const langchain: Framework = {
  id: "langchain",
  packages: /^(@langchain\/|langchain|langgraph|deepagents)/,
  methods: /^(bind_tools|bindTools)$/,
  library: LANGCHAIN_TOOLS,

  tool(call) {
    // tool(run, { name: "peek" })
    // @tool("peek")
    // new DynamicStructuredTool({ name: "peek" })
    // StructuredTool.from_function(peek)
    if (
      /^(tool|Tool|(Dynamic|Structured)+Tool|as_tool|asTool)$/.test(call.name) ||
      call.path.endsWith("Tool.from_function")
    )
      return { name: nameOf(call) };
    // create_retriever_tool(retriever, "search_docs", "text")
    if (isNamed(call, "create_retriever_tool", "createRetrieverTool"))
      return { name: has(call, "name") ? nameOf(call) : argument(call, 1), effect: "read" };
    // load_tools(["terminal"])
    if (isNamed(call, "load_tools"))
      return namesIn(argument(call, 0, "tool_names"), call).map((name) => ({ name }));
    // create_handoff_tool(agent_name="billing")
    const target =
      isNamed(call, "create_handoff_tool", "createHandoffTool") &&
      textOf(option(call, "agent_name", "agentName"));
    return target
      ? {
          name: has(call, "name") ? nameOf(call) : `transfer_to_${target.toLowerCase().replace(/\s+/g, "_")}`,
        }
      : undefined;
  },

  // new ToolNode([peek])
  toolset: (call) => isNamed(call, "ToolNode", "ToolExecutor") && { tools: argument(call, 0, "tools") },

  agent(call) {
    // model.bind_tools([peek])
    if (isNamed(call, "bind_tools", "bindTools"))
      return { agent: callerName(call), tools: argument(call, 0, "tools") };
    // createAgent({ tools: [peek] })
    // create_react_agent(model, [peek])
    if (
      !/^(create|initialize)\w*(agent|supervisor)\w*$|^(AgentExecutor|from_agent_and_tools|fromAgentAndTools)$/i.test(
        call.name,
      )
    )
      return undefined;
    const position = /^(initialize|create_deep)/.test(call.name)
      ? 0
      : /^create_(?!sql|pandas|csv|json|openapi)/.test(call.name) || call.name.startsWith("from_")
        ? 1
        : -1;
    const tools = has(call, "tools") ? option(call, "tools") : argument(call, position);
    return { agent: agentName(call, "name"), tools, approval: (name) => approvalIn(call, name) };
  },

  open(call) {
    // MultiServerMCPClient({"files": {"command": "npx"}})
    if (isNamed(call, "MultiServerMCPClient"))
      return serversIn(
        has(call, "mcpServers") ? option(call, "mcpServers") : argument(call, 0, "connections"),
      );
    // These bring tools of their own, such as a shell or a file system.
    return (
      /^(create_?(deep|sql|pandas_dataframe|csv|python)_?agent|(ShellTool|Filesystem\w*)Middleware|load_tools)$/i.test(
        call.name,
      ) && unknownToolkit(call.name)
    );
  },
};
