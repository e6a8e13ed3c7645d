import { basename } from "node:path";
import { type Data, isList, isMap } from "../../base/data.js";
import type { Node, Span } from "../../base/source/node.js";
import { quote } from "../../base/text/escape.js";
import type { Inventory, McpServer, OpenPlace } from "../model.js";
import { childOf, descendants } from "./document.js";

/** Deep enough for a dev container's `customizations.vscode.settings.mcp.servers`. */
const MAX_DEPTH = 4;

/** `mcpServers` is most clients' key, `context_servers` is Zed's, and `mcp` is opencode's. */
const SERVERS_KEY = /(?:^|\.)(?:mcpServers|mcp_servers|context_servers|mcp\.servers|mcp)$/;
const URL_KEYS = ["url", "serverUrl", "httpUrl"];

/** Whether a file's name alone says that it lists MCP servers: `.mcp.json`, `.vscode/mcp.json`. */
export const isSettingsFile = (file: string) =>
  /^(?:\.?mcp(?:[._-](?:config|settings|servers))?|claude_desktop_config)\.jsonc?$/i.test(basename(file));

/** Each server in an MCP client's settings is an open place, since only the server can list its tools. */
export function serversInSettings(top: Node, file: string): Inventory {
  const lists = descendants(top, MAX_DEPTH).flatMap(({ entries = new Map<never, never>() }) =>
    [...entries].flatMap(([key, { node }]) => (SERVERS_KEY.test(key) ? [node] : [])),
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
  return { tools: [], open };
}

/** The entries of a map by their keys, or those of a list by their `name`. */
function namedIn(holder: Node | undefined): { name: string; span: Span; node: Node }[] {
  if (holder?.entries)
    return Array.from(holder.entries, ([name, { key, node }]) => ({ name, span: key, node }));
  return (holder?.items ?? []).flatMap((node) => {
    const name = childOf(node, "name") ?? childOf(node, "id");
    return typeof name?.value === "string" ? { name: name.value, span: name.span, node } : [];
  });
}

function serverOf(name: string, written: Data): McpServer | undefined {
  // Zed once wrote { "command": { "path": …, "args": … } }.
  const fields: Data = isMap(written.command)
    ? { ...written, ...written.command, command: written.command.path }
    : written;
  const { command: start, args: given, env, environment, headers, ...rest } = fields;
  const [command, ...args] = [start, given]
    .flatMap((part) => (isList(part) ? part : [part ?? []].flat()))
    .map(asText);
  const url = URL_KEYS.map((key) => fields[key]).find((value) => typeof value === "string");
  if (typeof start !== "string" && !isList(start) && url === undefined) return undefined;
  const isOther = ([key, value]: [string, unknown]) =>
    key !== "description" && !(URL_KEYS.includes(key) && value === url);
  return {
    name,
    command,
    args,
    url,
    env: { ...textsOf(environment), ...textsOf(env) },
    headers: textsOf(headers),
    other: Object.fromEntries(Object.entries(rest).filter(isOther)),
  };
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

const textsOf = (map: unknown) =>
  Object.fromEntries(Object.entries(isMap(map) ? map : {}).map(([key, value]) => [key, asText(value)]));
