import {
  agentName,
  argument,
  entriesOf,
  flagOf,
  type Framework,
  has,
  isNamed,
  nameOf,
  option,
  receiverOf,
  textOf,
  union,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

export const pydanticAi: Framework = {
  id: "pydantic-ai",
  packages: /^pydantic_ai\./,
  methods: /^(tool|tool_plain)$/,
  library: {
    WebSearchTool: ["web_search", "read"],
    WebFetchTool: ["web_fetch", "read"],
    UrlContextTool: ["url_context", "read"],
    FileSearchTool: ["file_search", "read"],
    ImageGenerationTool: ["image_generation", "write"],
    CodeExecutionTool: ["code_execution", "destructive"],
    duckduckgo_search_tool: ["duckduckgo_search", "read"],
    tavily_search_tool: ["tavily_search", "read"],
  },

  tool(call) {
    const definition = { name: nameOf(call), approval: flagOf(call, "requires_approval") };
    // Tool(wipe, requires_approval=True)
    if (isNamed(call, "Tool") || call.path.endsWith("Tool.from_schema")) return definition;
    // @bot.tool
    // @bot.tool_plain(name="peek")
    // toolset.add_function(peek)
    const owner = receiverOf(call);
    const isDeclared =
      isNamed(call, "tool", "tool_plain", "add_function") && (call.decorates ?? call.args[0]);
    return isDeclared && { ...definition, owner, agent: agentName(owner, "name") };
  },

  toolset(call) {
    // FunctionToolset([peek])
    if (isNamed(call, "FunctionToolset", "CombinedToolset"))
      return {
        tools: argument(call, 0, "tools", "toolsets"),
        approval: () => flagOf(call, "requires_approval"),
      };
    // PrefixedToolset(files, "fs")
    // files.prefixed("fs").approval_required()
    const [, kind, isClass] =
      /^(prefixed|renamed|filtered|prepared|approval_?required)(toolset)?$/.exec(call.name.toLowerCase()) ??
      [];
    if (!kind) return undefined;
    const tools = isClass ? argument(call, 0, "wrapped") : receiverOf(call);
    const setting = argument(call, isClass ? 1 : 0, "prefix", "name_map");
    if (kind === "prefixed") return { tools, rename: (name) => `${textOf(setting) ?? "?"}_${name}` };
    if (kind === "renamed")
      return {
        tools,
        rename: (name) => textOf(entriesOf(setting).find(({ value }) => textOf(value) === name)?.key) ?? name,
      };
    return {
      tools,
      approval: () =>
        kind.startsWith("approval")
          ? {
              flag: call.name,
              isConditional: call.args.length > (isClass ? 1 : 0) || has(call, "approval_required_func"),
            }
          : undefined,
    };
  },

  // Agent(model, tools=[peek], toolsets=[files])
  // bot.run(prompt, toolsets=[files])
  agent: (call) =>
    has(call.keywords, "tools", "toolsets", "builtin_tools", "mcp_servers") &&
    !call.name.endsWith("Toolset") && {
      agent: agentName(isNamed(call, "Agent") ? call : receiverOf(call), "name"),
      tools: union(
        ["tools", "toolsets", "builtin_tools", "mcp_servers"].map((key) => option(call.keywords, key)),
      ),
    },

  // MCPServerStdio("npx", ["-y", "server"])
  open: (call) => /^(MCPServer\w+|(Fast)?MCPToolset|load_mcp_servers)$/.test(call.name) && serverIn(call),
};
