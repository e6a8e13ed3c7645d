import type { Effect } from "../../model.js";
import {
  agentName,
  callerName,
  type Call,
  elementsOf,
  flagOf,
  type Framework,
  has,
  isNamed,
  listOf,
  MODEL_CALLS,
  option,
  optionsOf,
  NOTHING,
  stringsOf,
  textOf,
  union,
  type Value,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

/** The tools that a provider runs itself, by their `type` without its date. */
const HOSTED = new Map<string, Effect>([
  ...[
    "web_search",
    "web_search_preview",
    "web_fetch",
    "file_search",
    "google_search",
    "googleSearch",
    "url_context",
    "urlContext",
  ].map((type) => [type, "read"] as const),
  ...[
    "code_interpreter",
    "code_execution",
    "codeExecution",
    "bash",
    "local_shell",
    "apply_patch",
    "text_editor",
    "computer",
    "computer_use_preview",
  ].map((type) => [type, "destructive"] as const),
  ["image_generation", "write"],
]);

const MODEL_CALL =
  /^(a?(create|stream|parse|chat|complete|completion|invoke)|runTools|tool_?runner|converse\w*|generate_?content\w*|getGenerativeModel|GenerativeModel|startChat|bind|fetch|post|\w*Command)$/i;

/** The request, wherever the client wants it. */
const requestOf = (call: Call) =>
  union([call, ...["config", "toolConfig", "body", "json", "data"].map((key) => option(call, key))]);

const isEndpoint = (call: Call) => /^(completions|messages|responses)$/.test(call.parent?.parent?.name ?? "");

/** It goes straight to a provider, and is not one layer of the repository's own client. */
const isRequest = (call: Call) =>
  !call.isForwarding && (call.path !== "" || isEndpoint(call) || call.name === "fetch");

/** A request that must use its one tool is asking for an answer of that shape. */
function isOutputFormat(call: Call, tools: Value): boolean {
  const choice = option(requestOf(call), "tool_choice", "function_call");
  const forced = textOf(option(union([choice, option(choice, "function")]), "name"));
  return forced !== undefined && optionsOf(choice).length === 1 && elementsOf(tools, call).length === 1;
}

export const rawSchema: Framework = {
  id: "raw-schema",
  words: /function_?(declarations?|call\b)|["']function["'],/,
  options: {
    understood: "tools functions config.tools tool_config.tools body.tools json.tools data.tools",
    harmless:
      "user text include headers extra_headers api_key method modalities audio num_retries keep_alive num_ctx think format",
  },

  // FunctionDeclaration(name="peek")
  // zodFunction({ name: "peek", parameters })
  // pydantic_function_tool(Peek)
  tool: (call) =>
    call.path !== "" &&
    /^(FunctionDeclaration|ToolSchema|(ChatCompletion)?(Function)?ToolParam|zod(Responses)?Function|beta(Zod)?Tool|beta_(async_)?tool|pydantic_function_tool)$/.test(
      call.name,
    ) && { name: option(has(call, "function") ? option(call, "function") : call, "name") },

  object(object) {
    if (!object.fields.has("type") && !object.fields.has("name")) return undefined;
    const type = object.fields.has("type") ? textOf(option(object, "type")) : undefined;
    // { type: "function", function: { name: "peek", parameters } }
    // { type: "function", name: "peek", parameters }
    const schema = type === "function" && has(object, "function") ? option(object, "function") : object;
    const isDescribed =
      type === "function"
        ? has(schema, "parameters", "description")
        : !object.instanceOf && object.fields.has("input_schema");
    // { name: "peek", input_schema }
    return (
      isDescribed &&
      has(schema, "name") && {
        name: option(schema, "name"),
        approval: flagOf(object, "needsApproval"),
        isGuess: true,
      }
    );
  },

  // client.messages.create({ model, messages, tools })
  // Agent(tools=[peek]), from any other package
  agent(call) {
    const isAgent =
      call.path !== "" && /^[A-Z]?\w*(Agent|Assistant|Team)$|^create_?agent$|^from_tools$/i.test(call.name);
    const isConfig = call.path !== "" && isNamed(call, "GenerateContentConfig", "LiveConnectConfig");
    if (!isAgent && !isConfig && !MODEL_CALL.test(call.name)) return undefined;
    const request = requestOf(call);
    if (
      !isAgent &&
      !isConfig &&
      !isEndpoint(call) &&
      !has(request, "model", "messages", "modelId", "contents")
    )
      return undefined;
    const tools = union([option(request, "tools"), option(call, "functions")]);
    if (optionsOf(tools).length === 0 && !has(request, "mcp_servers", "web_search_options")) return undefined;
    return {
      agent: isAgent ? agentName(call, "name") : isRequest(call) ? callerName(call) : MODEL_CALLS,
      isModelCall: !isAgent,
      positional: /^(fetch|post)$/.test(call.name) ? ["url"] : [],
      tools: listOf([tools]),
      isOutputFormat: isOutputFormat(call, tools),
    };
  },

  // this.addMcpServer("ops", "https://example.com/mcp")
  open(call) {
    if (!/^add_?mcp_?server$/i.test(call.name)) return undefined;
    const [name, url = NOTHING] = call.args;
    return { ...serverIn(stringsOf(url)[0] ?? call, textOf(name)), at: call };
  },

  // { type: "file_search" }
  // { googleSearch: {} }
  // Tool(google_search=GoogleSearch())
  entry(entry) {
    if (entry.kind === "dict" ? entry.instanceOf : entry.name !== "Tool") return undefined;
    const fields = entry.kind === "dict" ? entry.fields : entry.keywords?.fields;
    const type =
      textOf(option(entry, "type"))?.replace(/_\d{4}_?\d\d_?\d\d$/, "") ??
      [...(fields?.keys() ?? [])].find((key) => HOSTED.has(key));
    if (!type || !(HOSTED.has(type) || /^(shell|memory)$|search|retrieval|browser/.test(type)))
      return undefined;
    return { name: has(entry, "name") ? option(entry, "name") : type, effect: HOSTED.get(type) };
  },
};
