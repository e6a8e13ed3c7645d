import {
  agentName,
  type Call,
  callerName,
  entriesOf,
  flagOf,
  type Framework,
  has,
  isNamed,
  literalAt,
  NOTHING,
  option,
  optionsOf,
  resultOf,
  textOf,
  type Value,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

/** `toolApproval: { buy: "user-approval" }`, or one function for every tool. It overrides the tool's own flag. */
function approvalIn(setting: Value, name: string) {
  const isGeneral = optionsOf(setting).some(({ kind }) => kind === "function");
  const answers = optionsOf(resultOf(isGeneral ? setting : option(setting, name)));
  if (answers.length === 0) return undefined;
  const holds = answers.map(
    (answer) => (textOf(answer) ?? textOf(option(answer, "type"))) === "user-approval",
  );
  return (
    holds.includes(true) && {
      flag: "toolApproval",
      isConditional: holds.includes(false),
      setting: isGeneral ? setting : option(setting, name),
    }
  );
}

/** A request has tools of its own, or ones that its provider runs. */
const offersTools = (call: Call) =>
  has(call, "tools") ||
  entriesOf(option(call, "providerOptions")).some(({ value }) =>
    has(value, "mcpServers", "container", "searchParameters"),
  );

export const vercelAi: Framework = {
  id: "vercel-ai",
  packages: /^(ai[./]|@ai-sdk\/|@convex-dev\/agent)/,
  options: {
    understood: "tools active_tools tool_approval",
    harmless:
      "headers api_key output_strategy call_options_schema generate_message_id allow_system_in_messages include download",
  },
  runArguments: [],
  library: {
    webSearch: ["web_search", "read"],
    webSearchPreview: ["web_search_preview", "read"],
    webFetch: ["web_fetch", "read"],
    googleSearch: ["google_search", "read"],
    urlContext: ["url_context", "read"],
    fileSearch: ["file_search", "read"],
    imageGeneration: ["image_generation", "write"],
    codeInterpreter: ["code_interpreter", "destructive"],
    codeExecution: ["code_execution", "destructive"],
    bash: ["bash", "destructive"],
    shell: ["shell", "destructive"],
    localShell: ["local_shell", "destructive"],
    applyPatch: ["apply_patch", "destructive"],
    computer: ["computer", "destructive"],
    textEditor: ["str_replace_based_edit_tool", "destructive"],
  },

  // tool({ inputSchema, needsApproval: true, execute })
  tool: (call) =>
    isNamed(call, "tool", "dynamicTool", "createTool") && {
      approval: flagOf(call, "needsApproval"),
      // With no code to run, each call goes to the client, which is how a person is asked.
      implied: {
        "left to the client": has(call, "execute", "handler", "generate") ? NOTHING : literalAt(call, true),
      },
    },

  // streamText({ tools: { peek } })
  // new ToolLoopAgent({ tools: { peek } })
  agent(call) {
    const isAgent = call.name.endsWith("Agent");
    const isModelCall = /^(generate|stream)(Text|UI)$/.test(call.name);
    if (!isAgent && !(isModelCall && offersTools(call))) return undefined;
    return {
      agent: isAgent ? agentName(call, "id", "name") : callerName(call),
      tools: option(call, "tools"),
      isKeyed: true,
      isModelCall,
      approvals: option(call, "toolApproval"),
      only: option(call, "activeTools", "experimental_activeTools"),
      approval: (name) => approvalIn(option(call, "toolApproval"), name),
    };
  },

  // createMCPClient({ transport })
  // openai.tools.mcp({ serverUrl })
  open: (call) => /createMCPClient$|\.tools\.mcp(Server)?$/.test(call.path) && serverIn(call),
};
