import { isDeepStrictEqual } from "node:util";
import type { Data } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import { listed } from "../../base/text/phrases.js";
import { commandLineOf, gatewayOf, isPlainlyStarted } from "../../agents/gateway.js";
import type { McpServer, OpenPlace } from "../../agents/model.js";
import type { Direction } from "../change.js";
import { shownHost, shownWords } from "./redact.js";
import type { ToolChange } from "./tool-change.js";

function change(direction: Direction, place: OpenPlace, { name }: McpServer, predicate: string): ToolChange {
  const message = `${name === undefined ? "an MCP server" : `the MCP server ${quote(name)}`} ${predicate}`;
  return { direction, kind: "server", subject: name ?? place.key, message, place };
}

export function newServer(place: OpenPlace, server: McpServer): ToolChange {
  const limit = gatewayOf(server) ? "runs behind aclint's gateway" : "no contract limits its tools";
  return change("widens", place, server, `is new, and ${limit}`);
}

export function removedServer(place: OpenPlace, server: McpServer): ToolChange {
  return { ...change("narrows", place, server, "is removed"), isGone: true };
}

/** How a server's settings changed. Only the keys of variables and headers are named. */
export function serverChanges(place: OpenPlace, before: McpServer, after: McpServer): ToolChange[] {
  const [was, now] = [gatewayOf(before), gatewayOf(after)];
  const differences = [
    was && now && wordsChanged("gateway arguments", was.gateway, now.gateway),
    !was &&
      now &&
      !isPlainlyStarted(now.gateway) &&
      "starts the gateway from a path, a repository or with options, which may run other code",
    wordsChanged("command line", was?.command ?? commandLineOf(before), now?.command ?? commandLineOf(after)),
    urlChanged(before.url, after.url),
    keysChanged("variable", before.env, after.env),
    keysChanged("header", before.headers, after.headers),
    keysChanged("setting", before.other ?? {}, after.other ?? {}),
  ];
  return [
    ...(was && !now ? [change("widens", place, after, "is no longer behind aclint's gateway")] : []),
    ...(!was && now ? [change("narrows", place, after, "is now behind aclint's gateway")] : []),
    ...differences.flatMap((predicate) => (predicate ? change("unclear", place, after, predicate) : [])),
  ];
}

function wordsChanged(what: string, before: readonly string[], after: readonly string[]): string | undefined {
  if (isDeepStrictEqual(before, after)) return undefined;
  const shortest = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (start + end < shortest && before.at(-1 - end) === after.at(-1 - end)) end++;
  const [old, current] = [before, after].map((words) =>
    shownWords(words)
      .slice(start, words.length - end)
      .join(" "),
  );
  const how = !old
    ? `${String(current)} is added`
    : !current
      ? `${old} is removed`
      : `${old} became ${current}`;
  return `has a change in its ${what}: ${how}`;
}

function urlChanged(before: string | undefined, after: string | undefined): string | undefined {
  if (before === after) return undefined;
  const host = shownHost(after);
  return host === undefined || host === shownHost(before) ? "has another URL" : `has another URL, at ${host}`;
}

function keysChanged(what: string, before: Data, after: Data): string | undefined {
  const keys = Object.keys({ ...before, ...after }).filter(
    (key) => !isDeepStrictEqual(before[key], after[key]),
  );
  if (keys.length === 0) return undefined;
  return `has a change in the ${what}${keys.length > 1 ? "s" : ""} ${listed(keys.map(quote), "and")}`;
}
