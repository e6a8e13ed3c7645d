import { codeAt } from "../evaluate/values.js";
import {
  agentName,
  approvalBy,
  argument,
  type Call,
  callerName,
  eachNow,
  elementsOf,
  NOTHING,
  optionsOf,
  type Attachment,
  type Framework,
  has,
  isNamed,
  type Known,
  listOf,
  nameOf,
  namesIn,
  option,
  textOf,
  union,
  unknownToolkit,
} from "../framework.js";
import { serversIn } from "../mcp-servers.js";
import { LANGCHAIN_TOOLS } from "./langchain-tools.js";

const isReview = (known: Known) => isNamed(known, "HumanInTheLoopMiddleware", "humanInTheLoopMiddleware");

/** LangChain's own middleware that only shortens the conversation, caches it or tries again. */
const isHarmless = (known: Known) =>
  known.kind === "call" &&
  /^@?langchain/.test(known.path) &&
  /^(summarization|contextEditing|modelRetry|toolRetry|anthropicPromptCaching)Middleware$/i.test(known.name);

/** How an agent holds its tools, and the rest of the options that say so. */
function approvalsOf(agent: Call): Pick<Attachment, "approval" | "approvals" | "implied"> {
  // create_agent(middleware=[HumanInTheLoopMiddleware(interrupt_on={"wipe": True})])
  const middleware = elementsOf(option(agent, "middleware"), agent);
  const [flag, beforeFlag] = agent.source.isPython
    ? ["interrupt_on", "interrupt_before"]
    : ["interruptOn", "interruptBefore"];
  const ofReview = (known: Known) =>
    known.kind === "call" && isReview(known)
      ? known.source.isPython
        ? argument(known, 0, flag)
        : option(known, flag)
      : NOTHING;
  const byName = union([option(agent, flag), eachNow(union(middleware), ofReview)]);
  // create_react_agent(interrupt_before=["tools"])
  const nodes = union(elementsOf(option(agent, beforeFlag), agent));
  const beforeTools = eachNow(nodes, (node) => (textOf(node) === "tools" ? node : NOTHING));
  const others = middleware.filter(
    (one) => !optionsOf(one).every((known) => isReview(known) || isHarmless(known)),
  );
  return {
    approval: (name) => approvalBy(beforeFlag, beforeTools) ?? approvalBy(flag, option(byName, name)),
    approvals: union([byName, beforeTools]),
    implied: {
      middleware: others.length > 0 ? listOf(others) : NOTHING,
      [beforeFlag]: eachNow(nodes, (node) => (textOf(node) === "tools" ? NOTHING : node)),
    },
  };
}

const asksPerson = (known: Known): known is Known & { kind: "function" } =>
  known.kind === "function" && /\binterrupt(?:<.*?>)?\(/.test(codeAt(known));

function positionalOf({ name, source }: Call): string[] {
  if (!source.isPython) return name.startsWith("initialize") ? ["tools", "llm"] : [];
  if (name.startsWith("initialize")) return ["tools", "llm"];
  if (name.startsWith("from_")) return ["agent", "tools"];
  if (name === "create_supervisor") return ["agents"];
  return /^create_(?!sql|pandas|csv|json|openapi)/.test(name) ? ["model", "tools", "prompt"] : ["model"];
}

export const langchain: Framework = {
  id: "langchain",
  packages: /^(@langchain\/|langchain|langgraph|deepagents)/,
  methods: /^(bind_tools|bindTools)$/,
  words: /add_?node/,
  options: {
    understood: "tools subagents",
    harmless:
      "tags state_modifier messages_modifier subgraphs durability return_intermediate_steps response_format include_raw",
  },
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

  agent(call): Attachment | Attachment[] | undefined {
    // model.bind_tools([peek])
    if (isNamed(call, "bind_tools", "bindTools"))
      return {
        agent: callerName(call),
        tools: argument(call, 0, "tools"),
        isModelCall: true,
        positional: ["tools"],
      };
    // builder.add_node("review", review), where that function calls interrupt()
    const [review] = isNamed(call, "add_node", "addNode")
      ? optionsOf(union(call.args)).filter(asksPerson)
      : [];
    if (review) {
      const agent = textOf(call.args[0]) ?? review.node.name?.name ?? "review";
      return { agent, tools: NOTHING, settings: NOTHING, implied: { interrupt: review }, isModelCall: true };
    }
    // builder.compile(interrupt_before=["tools"])
    if (
      isNamed(call, "compile") &&
      has(call, "interrupt_before", "interruptBefore", "interrupt_after", "interruptAfter")
    )
      return {
        agent: agentName(call, "name"),
        tools: NOTHING,
        positional: call.source.isPython ? ["checkpointer"] : [],
      };
    // createAgent({ tools: [peek] })
    // create_react_agent(model, [peek])
    if (
      !/^(create|initialize)\w*(agent|supervisor)\w*$|^(AgentExecutor|from_agent_and_tools|fromAgentAndTools)$/i.test(
        call.name,
      )
    )
      return undefined;
    const positional = positionalOf(call);
    const tools = has(call, "tools") ? option(call, "tools") : argument(call, positional.indexOf("tools"));
    const handoffs = option(call, "subagents");
    // create_deep_agent(subagents=[{"name": "dba", "tools": [wipe]}])
    const helpers = optionsOf(union(elementsOf(handoffs, call)))
      .filter((made) => made.kind === "dict")
      .map((made) => ({
        agent: agentName(made, "name"),
        made,
        tools: has(made, "tools") ? option(made, "tools") : tools,
      }));
    return [
      {
        agent: agentName(call, "name"),
        tools,
        handoffs,
        positional,
        understood: "middleware interrupt_on interrupt_before",
        ...approvalsOf(call),
      },
      ...helpers,
    ];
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
