/** Finds the MCP servers in a client's settings. Each is an open place, since only it can list its tools. */
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Data, isList, isMap } from "../../../base/data.js";
import type { Node, Span } from "../../../base/source/node.js";
import { quote } from "../../../base/text/escape.js";
import type { OpenPlace } from "../../model.js";
import { childOf, childrenOf, descendants, optionsOf } from "../nodes.js";

/** Deep enough for a dev container's `customizations.vscode.settings.mcp.servers`. */
const MAX_DEPTH = 4;

/** `mcpServers` is most clients' key, and the others are Codex's, Zed's, Continue's older one and opencode's. */
const KEYS = String.raw`(?:mcpServers|mcp_servers|context_servers|modelContextProtocolServers|mcp\.servers|mcp)`;
const SERVERS_KEY = new RegExp(String.raw`(?:^|\.)${KEYS}$`);
/** A plugin's `mcpServers` may name a file or a bundle. Other text there is most often a translation. */
const PATH = String.raw`(?:\.\.?/[^"\n]*|[^"\n]*\.(?:jsonc?|mcpb|dxt))`;
const WHOLE_PATH = new RegExp(`^${PATH}$`);

/** Text that JSON with servers holds: a key for them, a file's path, or a server as its first entry. */
export const SERVERS_IN_JSON = new RegExp(
  [
    // A `/` starts a comment.
    String.raw`[".]${KEYS}"\s*(?:/|:\s*[{[/])`,
    String.raw`"mcpServers"\s*:\s*"${PATH}"`,
    String.raw`^[^"[]*"[^"]*"\s*:\s*\{[^]{0,2000}?"(?:command"\s*:|type"\s*:\s*"(?:http|sse|streamable))`,
  ].join("|"),
);

/** Continue names a server from its hub with `uses`, and Zed one from an extension with `source` or `settings`. */
const isReference = ({ uses, source, settings }: Data) =>
  typeof uses === "string" || source === "extension" || isMap(settings);
const URL_KEYS = ["url", "serverUrl", "httpUrl"];
/** What clients write in `type` for a server that they start, and for one that they connect to. */
const LOCAL_TYPE = /^(?:stdio|local)$/;
const REMOTE_TYPE = /^(?:http|sse|remote|streamable[-_]?http)$/i;

/** Whether a file's name alone says that it lists MCP servers: `.mcp.json`, `.vscode/mcp.json`. */
export const isServersFile = (file: string) =>
  /^(?:\.?mcp(?:[._-](?:config|settings|servers))?|claude_desktop_config)\.jsonc?$/i.test(basename(file));

/** Any client's key counts in any client's file, as clients read each other's settings and rename their own. */
export function serversIn(top: Node, file: string): OpenPlace[] {
  const maps = descendants(top, MAX_DEPTH).filter(({ entries }) => entries);
  const lists = maps.flatMap((map) =>
    [...(map.entries?.keys() ?? [])].filter((key) => SERVERS_KEY.test(key)).map((key) => childOf(map, key)),
  );
  // VS Code puts them under `servers`, and a plugin's file may list them with no key at all.
  const holders = isServersFile(file) || isBareMap(top) ? [top, ...lists] : lists;
  const servers = [...holders, ...holders.map((holder) => childOf(holder, "servers"))]
    .flatMap(namedIn)
    .flatMap(({ name, span, node }): OpenPlace[] => {
      const settings = isMap(node.value) ? settingsOf(name, node.value) : undefined;
      const reason = `the MCP server ${quote(name)} lists its tools only when it runs`;
      return settings ? [{ file, span, reason, key: `server ${name}`, ...settings, inSettings: true }] : [];
    });
  return [...servers, ...maps.flatMap((map) => filesNamedIn(map, file))];
}

/** Whether all the entries are servers. A map of tasks has commands too, but those are lines for a shell. */
function isBareMap(top: Node): boolean {
  const entries = top.entries ? childrenOf(top).map(({ value }) => value) : [];
  const isSure = ({ command, args, url, type }: Data) =>
    typeof command === "string"
      ? isList(args) || !/\s/.test(command)
      : url !== undefined && REMOTE_TYPE.test(asText(type ?? ""));
  return entries.every(isMap) && entries.some(isSure) && entries.every((entry) => settingsOf("", entry));
}

function filesNamedIn({ entries }: Node, file: string): OpenPlace[] {
  const entry = entries?.get("mcpServers");
  if (!entry) return [];
  return [entry.node.value]
    .flat()
    .filter((path) => typeof path === "string" && WHOLE_PATH.test(path))
    .map((path) => ({
      file,
      span: entry.key,
      reason: "the MCP servers are named in another file",
      key: "servers file",
      options: optionsOf({ mcpServers: path }),
    }));
}

/** The entries of a map by their keys, or those of a list by their `name` or what stands for one. */
function namedIn(holder: Node | undefined): { name: string; span: Span; node: Node }[] {
  if (holder?.entries)
    return Array.from(holder.entries, ([name, { key, node }]) => ({ name, span: key, node }));
  return childrenOf(holder).map((node) => {
    const name = childOf(node, "name") ?? childOf(node, "id") ?? childOf(node, "uses");
    // The span is shown, so it never covers the settings themselves.
    const start = { start: node.span.start, end: node.span.start };
    return typeof name?.value === "string"
      ? { name: name.value, span: name.span, node }
      : { name: "unnamed", span: start, node };
  });
}

/** Joins two spellings of some settings. A client reads only one, so where they disagree both values are kept. */
function joined(first: Data, second: Data): Data {
  const covered = Object.entries(first).filter(
    ([key, value]) => Object.hasOwn(second, key) && !isDeepStrictEqual(value, second[key]),
  );
  return {
    ...first,
    ...second,
    ...Object.fromEntries(covered.map(([key, value]) => [`other ${key}`, value])),
  };
}

/** Lifts what some clients nest: `"transport": { "command": … }`, and `"command": { "path": …, "args": … }`. */
function flattened(written: Data): Data {
  const { transport, ...rest } = written;
  const fields = isMap(transport) ? joined(transport, rest) : written;
  const { command, ...others } = fields;
  return isMap(command) ? { ...joined(others, command), command: command.path } : fields;
}

function settingsOf(name: string, written: Data): Pick<OpenPlace, "server" | "options"> | undefined {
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
    server: {
      name,
      command,
      args,
      url,
      env: textsOf(environment, env),
      headers: textsOf(httpHeaders, headers),
    },
    options: optionsOf(Object.fromEntries(Object.entries(rest).filter(isOther))),
  };
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

function textsOf(first: unknown, second: unknown): Record<string, string> {
  const both = joined(isMap(first) ? first : {}, isMap(second) ? second : {});
  return Object.fromEntries(Object.entries(both).map(([key, value]) => [key, asText(value)]));
}
