/** An MCP server that code starts or connects to. Every framework spells its settings in much the same way. */
import { quote } from "../../base/text/escape.js";
import { isHarmlessVariable } from "../harmless.js";
import { elementsOf, entriesOf, option, stringsOf } from "./evaluate/members.js";
import {
  type Call,
  chainOf,
  type Opaque,
  type Known,
  listOf,
  NOTHING,
  optionsOf,
  type Origin,
  union,
  type Value,
} from "./evaluate/values.js";
import type { Opening } from "./framework.js";

const NESTED = [
  "params",
  "server_params",
  "serverparams",
  "connection_params",
  "serverParams",
  "transport",
  "requestInit",
  "tool_config",
];
const MAX_PARTS = 20;

const UNDERSTOOD = `${NESTED.join(" ")} command full_command args url server_url base_url env headers server_label type`;

/** `new URL("https://…")`, `os.path.abspath("data")` and `path.join(root, "data")` stand for their parts. */
const isAddress = ({ name, path }: Opaque | Call) =>
  name === "URL" || /^(?:os\.path|path|pathlib)\./.test(path);

function textOf(known: Known): string {
  if (known.kind === "literal") return String(known.value);
  if (known.kind !== "call" || !chainOf(known).some(isAddress)) return "?";
  const parts = chainOf(known)
    .reverse()
    .flatMap((link) => (link.kind === "call" ? link.args : []));
  return parts.map(shown).join("/") || "?";
}

/** A value that may be several strings is all of them, so that a change to any one is seen. */
function shown(value: Value): string {
  const texts = new Set(optionsOf(value).map(textOf));
  return [...texts].sort().join(" or ");
}

const shownMap = (value: Value) =>
  Object.fromEntries(entriesOf(value).map((entry) => [shown(entry.key), shown(entry.value)]));

/** What `shown` cannot show of some values. Such a part is compared as the expression that makes it. */
const unshown = (values: readonly Value[]) => {
  const unknown = values.filter(
    (value) => shown(value).includes("?") && optionsOf(value).some(({ kind }) => kind !== "literal"),
  );
  return unknown.length > 0 ? listOf(unknown) : NOTHING;
};

const unshownEntries = (what: string, map: Value) =>
  entriesOf(map)
    .filter(({ key }) => !isHarmlessVariable(shown(key)))
    .map(({ key, value }): [string, Value] => [`${what} ${shown(key)}`, unshown([value])]);

/** The call or object, and those inside it that hold its settings. */
function partsOf(settings: Known): Known[] {
  const parts = new Set([settings]);
  for (const part of parts) {
    const inner = [...NESTED.map((name) => option(part, name)), ...(part.kind === "call" ? part.args : [])];
    for (const known of inner.flatMap((value) => optionsOf(value))) {
      if ((known.kind === "call" || known.kind === "dict") && parts.size < MAX_PARTS) parts.add(known);
    }
  }
  return [...parts];
}

export function serverIn(settings: Known & Origin, name?: string): Opening {
  const parts = partsOf(settings);
  const setting = (...names: string[]) =>
    parts.map((part) => option(part, ...names)).find((value) => value !== NOTHING) ?? NOTHING;
  // MCPServerStdio("npx", ["-y", "server"]) and new URL("https://...")
  const positional =
    settings.kind === "literal"
      ? [settings]
      : parts.flatMap((part) =>
          part.kind === "call" && (part === settings || /url|transport/i.test(part.name)) ? part.args : [],
        );
  const [first] = stringsOf(union(positional));
  const isUrl = first?.value.includes("://");
  const command = shown(setting("command", "fullCommand")) || (isUrl ? "" : first?.value);
  const url = (isUrl && first?.value) || shown(setting("url", "server_url", "serverUrl", "baseUrl"));
  const lists =
    setting("args") === NOTHING
      ? optionsOf(union(positional)).filter(({ kind }) => kind === "list")
      : [setting("args")];
  const args = elementsOf(union(lists.length > 0 ? lists : [listOf([])]), settings);
  const isStart = (value: Value) =>
    optionsOf(value).every((known) => known.kind !== "list" && !parts.includes(known));
  const label = name ?? stringsOf(setting("server_label", "serverLabel"))[0]?.value;
  return {
    reason: `the tools of ${label ? `the MCP server ${quote(label)}` : "an MCP server"} are not known`,
    key: label ? `server ${label}` : "server",
    at: settings,
    parts: parts.slice(1),
    settings: union(parts.filter((part) => part.kind !== "call" || !chainOf(part).some(isAddress))),
    positional: undefined,
    understood: UNDERSTOOD,
    implied: {
      "command line": unshown([setting("command", "fullCommand"), ...positional.filter(isStart), ...args]),
      URL: unshown([setting("url", "server_url", "serverUrl", "baseUrl")]),
      source: settings.kind === "opaque" ? settings : NOTHING,
      ...Object.fromEntries([
        ...unshownEntries("variable", setting("env")),
        ...unshownEntries("header", setting("headers")),
      ]),
    },
    server: {
      name: label,
      command: command || undefined,
      args: args.map(shown),
      url: url || undefined,
      env: shownMap(setting("env")),
      headers: shownMap(setting("headers")),
    },
  };
}

/** `{ files: { command: "npx" } }`. */
export function serversIn(byName: Value, isLocal: (server: Known) => boolean = () => false): Opening[] {
  return entriesOf(byName).flatMap(({ key, value }) =>
    optionsOf(value).flatMap((server) =>
      "span" in server && !isLocal(server) ? serverIn(server, stringsOf(key)[0]?.value) : [],
    ),
  );
}

/** `{ type: "mcp", server_url }`, in a request to a provider. */
export const isRemoteServer = (value: Known) => stringsOf(option(value, "type"))[0]?.value === "mcp";
