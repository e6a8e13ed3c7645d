import {
  agentName,
  argument,
  elementsOf,
  entriesOf,
  optionsOf,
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
  options: {
    understood: "tools toolsets builtin_tools mcp_servers wrapped prefix name_map requires_approval",
    harmless:
      "usage end_strategy defer_model_check history_processors output_validator infer_name deferred_tool_results",
  },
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
    const isOnToolset = optionsOf(owner).some(
      (known) => known.kind === "call" && known.name.endsWith("Toolset"),
    );
    return isDeclared && { ...definition, owner, agent: isOnToolset ? undefined : agentName(owner, "name") };
  },

  toolset(call) {
    // FunctionToolset([peek])
    if (isNamed(call, "FunctionToolset", "CombinedToolset", "Toolset", "Capability", "NativeTool"))
      return {
        tools: union([argument(call, 0, "tools", "toolset", "tool"), option(call.keywords, "toolsets")]),
        approval: () => flagOf(call, "requires_approval"),
      };
    // PrefixedToolset(files, "fs")
    // files.prefixed("fs").approval_required()
    // PrefixTools(Toolset(files), prefix="fs")
    const [, kind, isClass] =
      /^(prefixed|renamed|filtered|prepared|approval_?required)(toolset)?$/.exec(
        call.name.replace("PrefixTools", "PrefixedToolset").toLowerCase(),
      ) ?? [];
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
      positional: [
        ...(isClass ? ["wrapped"] : []),
        kind === "prepared" ? "prepare" : kind.startsWith("approval") ? "approval" : "filter",
      ],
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
  agent(call) {
    const keys = ["tools", "toolsets", "builtin_tools", "mcp_servers"];
    const isMade = isNamed(call, "Agent");
    if (!isMade && (!has(call.keywords, ...keys) || !/^(run|iter|override)/.test(call.name)))
      return undefined;
    // Most capabilities bring no tools, so all of them are compared as an option too.
    const capabilities = elementsOf(option(call.keywords, "capabilities"), call).filter((one) =>
      optionsOf(one).some((known) =>
        isNamed(known, "Toolset", "Capability", "NativeTool", "PrefixTools", "MCP"),
      ),
    );
    return {
      agent: agentName(isMade ? call : receiverOf(call), "name"),
      owner: isMade ? undefined : receiverOf(call),
      tools: union([...keys.map((key) => option(call.keywords, key)), ...capabilities]),
      positional: ["model"],
    };
  },

  // MCPServerStdio("npx", ["-y", "server"])
  open: (call) =>
    /^(MCP|MCPServer\w+|(Fast)?MCPToolset|load_mcp_servers)$/.test(call.name) && {
      ...serverIn(call),
      option: call.name === "MCP" ? "capabilities" : undefined,
    },
};
