import { isDeepStrictEqual } from "node:util";
import type { Data } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import { listed } from "../../base/text/phrases.js";
import { bridgedBy } from "../../agents/bridge.js";
import { commandLineOf, enforces, gatewayOf, isPlainlyStarted } from "../../agents/gateway.js";
import type { McpServer, OpenPlace } from "../../agents/model.js";
import { shownHost, shownWords } from "../../agents/redact.js";
import { changeIn, type NodeChange, thePlace } from "./node-change.js";
import { isHarmlessVariable } from "../../agents/harmless.js";

export function newServer(place: OpenPlace, server: McpServer): NodeChange {
  const limit = gatewayOf(server) ? "runs behind aclint's gateway" : "no contract limits its tools";
  return changeIn("widens", thePlace(place), `is new, and ${limit}`);
}

/** How a server's settings changed. Only the keys of variables and headers are named. */
export function serverChanges(place: OpenPlace, before: McpServer, after: McpServer): NodeChange[] {
  const [was, now] = [gatewayOf(before), gatewayOf(after)];
  const [old, current] = [targetOf(before, was?.command), targetOf(after, now?.command)];
  const differences = [
    was && now && wordsChanged("gateway arguments", comparedWords(was.gateway), comparedWords(now.gateway)),
    !was &&
      now &&
      !isPlainlyStarted(now.gateway) &&
      "starts the gateway from a path, a repository or with options, which may run other code",
    // A plain bridge that comes or goes is only another way to the same URL.
    old.bridge && current.bridge && wordsChanged("bridge", old.bridge, current.bridge),
    wordsChanged("command line", old.words, current.words),
    urlChanged(old.url, current.url),
    keysChanged("variable", variablesOf(before), variablesOf(after)),
    keysChanged("header", old.headers, current.headers),
  ];
  return [
    ...(enforces(was) && !enforces(now)
      ? [
          changeIn(
            "widens",
            thePlace(place),
            now ? "is now only observed by aclint's gateway" : "is no longer behind aclint's gateway",
          ),
        ]
      : []),
    ...(!enforces(was) && enforces(now)
      ? [changeIn("narrows", thePlace(place), "is now behind aclint's gateway")]
      : []),
    ...differences.flatMap((predicate) => (predicate ? changeIn("unclear", thePlace(place), predicate) : [])),
  ];
}

/** What a client really talks to, past the gateway and a bridge. */
function targetOf(server: McpServer, words = commandLineOf(server)) {
  const bridged = server.url === undefined ? bridgedBy(words) : undefined;
  if (!bridged) return { words, url: server.url, headers: server.headers };
  const { start, options, url, headers } = bridged;
  return { bridge: start, words: options, url, headers: { ...server.headers, ...headers } };
}

/** `--observe` is told by itself, and to log more gives no authority. */
const comparedWords = (words: readonly string[]) =>
  words.filter((word) => word !== "--observe" && word !== "--audit-args");

const variablesOf = ({ env }: McpServer) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !isHarmlessVariable(name)));

const RUNS_PACKAGE = /(?:^|[\\/])(?:npx|pnpx|bunx|uvx|pipx|dlx|exec|run)(?:\.cmd|\.exe)?$/;

/** `npx server` to `npx server@1.2.3`. The package was free to be any version, so it can only do less. */
function isPinned(before: readonly string[], after: readonly string[], index: number): boolean {
  const name = /^((?:@[\w.-]+\/)?\w[\w.[\]-]*)(?:@|==)\d+\.\d+(?:\.\d+)*(?:-[\w.]+)?$/.exec(
    after[index] ?? "",
  )?.[1];
  // The package is the first word after its runner that is no option.
  const runner = after.slice(0, index).findLast((word) => !word.startsWith("-")) ?? "";
  return (
    name !== undefined && RUNS_PACKAGE.test(runner) && [name, `${name}@latest`].includes(before[index] ?? "")
  );
}

function wordsChanged(what: string, before: readonly string[], after: readonly string[]): string | undefined {
  if (
    before.length === after.length &&
    after.every((word, index) => word === before[index] || isPinned(before, after, index))
  )
    return undefined;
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
