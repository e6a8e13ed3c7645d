import { MCP_CLIENTS } from "../../model.js";
import {
  argument,
  type Call,
  type Framework,
  has,
  isNamed,
  NOTHING,
  nameOf,
  option,
  optionsOf,
  receiverOf,
  resultOf,
  textOf,
  union,
  unknownToolkit,
} from "../framework.js";
import { serverIn } from "../mcp-servers.js";

const agent = MCP_CLIENTS;

const isListRequest = (call: Call) =>
  optionsOf(argument(call, 0)).some(
    (request) => isNamed(request, "ListToolsRequestSchema") || textOf(request) === "tools/list",
  );

/** A handler gives the list itself, or a result that holds it. */
function toolsFrom(handler: Call["decorates"]) {
  const results = optionsOf(resultOf(handler ?? NOTHING));
  return union(results.map((result) => (has(result, "tools") ? option(result, "tools") : result)));
}

export const mcp: Framework = {
  id: "mcp",
  packages:
    /^(@modelcontextprotocol\/|(mcp|fastmcp|mcp-handler|mcp-framework|@vercel\/mcp-adapter|agents\/mcp|fastapi_mcp)[./])/,
  words: /modelcontextprotocol/,
  methods: /^(tool|registerTool|addTool|add_tool|setRequestHandler|list_tools)$/,

  tool(call) {
    const declared = { owner: receiverOf(call), agent };
    // server.registerTool("wipe", { annotations }, run)
    // server.tool("peek", "text", shape, run)
    if (!call.source.isPython && isNamed(call, "tool", "registerTool") && call.args.length > 1) {
      const name = argument(call, 0);
      return { ...declared, name: optionsOf(name).length > 0 ? name : call };
    }
    // registerAppTool(server, "peek", config, run)
    if (isNamed(call, "registerAppTool")) return { agent, name: argument(call, 1) };
    // @app.tool(name="peek")
    // app.tool(peek)
    if (call.source.isPython && isNamed(call, "tool") && (call.decorates || call.args.length > 0))
      return { ...declared, name: nameOf(call) };
    // app.add_tool(peek, name="look")
    if (isNamed(call, "add_tool") && has(call, "name")) return { ...declared, name: nameOf(call) };
    // Tool(name="peek", inputSchema=schema)
    // Tool.from_function(peek)
    return (
      ((isNamed(call, "from_function") && /Tool\./.test(call.path)) ||
        (isNamed(call, "Tool") && has(call, "name"))) && {
        name: nameOf(call),
        isGuess: isNamed(call, "Tool"),
      }
    );
  },

  agent(call) {
    // server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }))
    if (isNamed(call, "setRequestHandler"))
      return isListRequest(call) && { agent, tools: toolsFrom(call.args[1]) };
    // @server.list_tools()
    if (isNamed(call, "list_tools")) return call.decorates && { agent, tools: toolsFrom(call.decorates) };
    // Server("files", on_list_tools=list_tools)
    if (has(call, "on_list_tools")) return { agent, tools: toolsFrom(option(call, "on_list_tools")) };
    // FastMCP("files", tools=[peek])
    if (isNamed(call, "FastMCP", "MCPServer") && has(call, "tools"))
      return { agent, tools: option(call, "tools") };
    // app.mount(other, prefix="files")
    const prefix =
      isNamed(call, "mount", "import_server") && textOf(argument(call, 1, "prefix", "namespace"));
    if (prefix) return { agent, tools: argument(call, 0, "server"), rename: (name) => `${prefix}_${name}` };
    // server.addTool({ name: "peek" })
    // app.add_tool(peek)
    const isAdded =
      isNamed(call, "addTool") ||
      (isNamed(call, "add_tool") && !has(call, "name")) ||
      (isNamed(call, "registerTool") && call.args.length === 1);
    const isServer =
      call.path !== "" ||
      optionsOf(receiverOf(call)).some((receiver) => isNamed(receiver, "server", "mcp", "app"));
    return isAdded && isServer && { agent, tools: argument(call, 0, "fn", "tool") };
  },

  open(call) {
    // FastMCP.from_openapi(spec)
    if (isNamed(call, "from_openapi", "from_fastapi", "as_proxy", "create_proxy", "FastApiMCP"))
      return unknownToolkit(call.name);
    // new StdioClientTransport({ command: "npx", args })
    return (
      /^(StdioServerParameters|\w+ClientTransport|(sse|streamable_?http)_client)$/.test(call.name) &&
      serverIn(call)
    );
  },
};
