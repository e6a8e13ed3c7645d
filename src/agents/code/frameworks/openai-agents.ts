import {
  agentName,
  flagOf,
  type Framework,
  has,
  isNamed,
  nameOf,
  NOTHING,
  option,
  receiverOf,
  union,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

const HOSTED = [
  ["WebSearchTool", "web_search", "read"],
  ["FileSearchTool", "file_search", "read"],
  ["ToolSearchTool", "tool_search", "read"],
  ["ImageGenerationTool", "image_generation", "write"],
  ["CodeInterpreterTool", "code_interpreter", "destructive"],
  ["ShellTool", "shell", "destructive"],
  ["LocalShellTool", "local_shell", "destructive"],
  ["ApplyPatchTool", "apply_patch", "destructive"],
  ["ComputerTool", "computer", "destructive"],
] as const;

export const openaiAgents: Framework = {
  id: "openai-agents",
  // On npm, `agents` is another product, whose paths go on with a slash or with none of the names below.
  packages: /^(@openai\/agents|agents\.)/,
  methods: /^(as_tool|asTool)$/,
  options: {
    understood: "tools mcp_servers handoffs",
    harmless: `hooks on_handoff input_type input_filter tool_name_override reset_tool_choice failure_error_function
      error_function custom_output_extractor group_id trace_metadata trace_include_sensitive_data response_include`,
  },
  // Python's `WebSearchTool()` is JavaScript's `webSearchTool()`.
  library: Object.fromEntries(
    HOSTED.flatMap(([type, name, effect]) =>
      [type, type.replace(/^./, (first) => first.toLowerCase())].map((key) => [key, [name, effect]]),
    ),
  ),
  normalise: (name, { isPython }) => (isPython ? name : name.replace(/[^a-zA-Z0-9]/g, "_")),

  tool(call) {
    const approval = flagOf(call, "needsApproval", "needs_approval");
    // @function_tool(name_override="wipe", needs_approval=True)
    // tool({ name: "wipe", needsApproval: true })
    if (isNamed(call, "function_tool", "tool", "FunctionTool", "CustomTool"))
      return { name: nameOf(call, "name_override"), approval };
    // helper.as_tool(tool_name="review")
    if (!isNamed(call, "as_tool", "asTool")) return undefined;
    const inferred = agentName(receiverOf(call), "name").replace(/[^a-zA-Z0-9]/g, "_");
    const isGiven =
      has(call, "tool_name", "toolName") ||
      has(call, "name") ||
      (call.source.isPython && call.args.length > 0);
    return {
      name: isGiven
        ? nameOf(call, "tool_name", "toolName")
        : call.source.isPython
          ? inferred.toLowerCase()
          : inferred,
      approval,
    };
  },

  // toolNamespace({ name: "crm", tools: [peek] })
  toolset: (call) =>
    isNamed(call, "toolNamespace", "tool_namespace") && {
      tools: option(call, "tools"),
      implied: { namespace: option(call, "name") },
    },

  // Agent(name="triage", tools=[wipe], handoffs=[billing])
  // triage.clone(tools=[wipe])
  agent(call) {
    const original = call.name === "clone" ? receiverOf(call) : NOTHING;
    if (!/Agent$|Agent\.create$/.test(call.path) && original === NOTHING) return undefined;
    const inherited = (...keys: string[]) => option(has(call, ...keys) ? call : original, ...keys);
    return {
      agent: agentName(original !== NOTHING && !has(call, "name") ? original : call, "name"),
      tools: union([inherited("tools"), inherited("mcp_servers", "mcpServers")]),
      handoffs: inherited("handoffs"),
      settings: union([original, call]),
      positional: call.source.isPython ? ["name"] : [],
    };
  },

  // MCPServerStdio(params={"command": "npx"})
  // hostedMcpTool({ serverLabel: "docs", serverUrl })
  open: (call) =>
    /^(MCPServer(Stdio|S[Ss][Ee]|StreamableHttp)|HostedMCPTool|hostedMcpTool)$/.test(call.name) &&
    serverIn(call),
};
