import { basename } from "node:path";
import { type Data, isList, isMap } from "../../base/data.js";
import type { Node, Span } from "../../base/source/node.js";
import { quote } from "../../base/text/escape.js";
import type { Inventory, McpServer, OpenPlace } from "../model.js";
import { childOf, descendants } from "./nodes.js";

/** Deep enough for a dev container's `customizations.vscode.settings.mcp.servers`. */
const MAX_DEPTH = 4;

/** `mcpServers` is most clients' key, and the others are Codex's, Zed's, Continue's older one and opencode's. */
const SERVERS_KEY =
  /(?:^|\.)(?:mcpServers|mcp_servers|context_servers|modelContextProtocolServers|mcp\.servers|mcp)$/;
/** Continue names a server from its hub with `uses`, and Zed one from an extension with `source` or `settings`. */
const isReference = ({ uses, source, settings }: Data) =>
  typeof uses === "string" || source === "extension" || isMap(settings);
const URL_KEYS = ["url", "serverUrl", "httpUrl"];
/** What clients write in `type` for a server that they start, and for one that they connect to. */
const LOCAL_TYPE = /^(?:stdio|local)$/;
const REMOTE_TYPE = /^(?:http|sse|remote|streamable[-_]?http)$/i;

/** Whether a file's name alone says that it lists MCP servers: `.mcp.json`, `.vscode/mcp.json`. */
export const isSettingsFile = (file: string) =>
  /^(?:\.?mcp(?:[._-](?:config|settings|servers))?|claude_desktop_config)\.jsonc?$/i.test(basename(file));

/** Each server in an MCP client's settings is an open place, since only the server can list its tools. */
export function serversInSettings(top: Node, file: string): Inventory {
  const lists = descendants(top, MAX_DEPTH).flatMap(({ entries }) =>
    [...(entries ?? [])].flatMap(([key, { node }]) => (SERVERS_KEY.test(key) ? [node] : [])),
  );
  // VS Code puts them under `servers`, and a plugin's file may list them with no key at all.
  const holders = isSettingsFile(file) ? [top, ...lists] : lists;
  const open = [...holders, ...holders.map((holder) => childOf(holder, "servers"))]
    .flatMap(namedIn)
    .flatMap(({ name, span, node }): OpenPlace[] => {
      const server = isMap(node.value) ? serverOf(name, node.value) : undefined;
      const reason = `the MCP server ${quote(name)} lists its tools only when it runs`;
      return server ? [{ file, span, reason, key: `server ${name}`, server, inSettings: true }] : [];
    });
  return { agents: [], tools: [], open };
}

/** The entries of a map by their keys, or those of a list by their `name` or what stands for one. */
function namedIn(holder: Node | undefined): { name: string; span: Span; node: Node }[] {
  if (holder?.entries)
    return Array.from(holder.entries, ([name, { key, node }]) => ({ name, span: key, node }));
  return (holder?.items ?? []).map((node) => {
    const name = childOf(node, "name") ?? childOf(node, "id") ?? childOf(node, "uses");
    // The span is shown, so it never covers the settings themselves.
    const start = { start: node.span.start, end: node.span.start };
    return typeof name?.value === "string"
      ? { name: name.value, span: name.span, node }
      : { name: "unnamed", span: start, node };
  });
}

/** Lifts what some clients nest: `"transport": { "command": … }`, and `"command": { "path": …, "args": … }`. */
function flattened(written: Data): Data {
  const { transport, ...rest } = written;
  const fields = isMap(transport) ? { ...transport, ...rest } : written;
  return isMap(fields.command) ? { ...fields, ...fields.command, command: fields.command.path } : fields;
}

function serverOf(name: string, written: Data): McpServer | undefined {
  const fields = flattened(written);
  const {
    command: start,
    args: given,
    env,
    environment,
    headers,
    http_headers: httpHeaders,
    ...rest
  } = fields;
  const [command, ...args] = [start, given]
    .flatMap((part) => (isList(part) ? part : [part ?? []].flat()))
    .map(asText);
  const url = URL_KEYS.map((key) => fields[key]).find((value) => typeof value === "string");
  if (typeof start !== "string" && !isList(start) && url === undefined && !isReference(fields))
    return undefined;
  // A type only repeats the command or the URL, unless there are both and it chooses between them.
  const isTypeImplied =
    (command === undefined) !== (url === undefined) &&
    (url === undefined ? LOCAL_TYPE : REMOTE_TYPE).test(asText(fields.type ?? ""));
  const isOther = ([key, value]: [string, unknown]) =>
    key !== "description" && !(key === "type" && isTypeImplied) && !(URL_KEYS.includes(key) && value === url);
  return {
    name,
    command,
    args,
    url,
    env: { ...textsOf(environment), ...textsOf(env) },
    headers: { ...textsOf(httpHeaders), ...textsOf(headers) },
    other: Object.fromEntries(Object.entries(rest).filter(isOther)),
  };
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

const textsOf = (map: unknown) =>
  Object.fromEntries(Object.entries(isMap(map) ? map : {}).map(([key, value]) => [key, asText(value)]));
