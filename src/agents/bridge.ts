import type { McpServer } from "./model.js";

/** From the registry or the PATH, with no option that could load other code. */
const PLAIN_BRIDGE =
  /^(?:cmd \/c )?(?:(?:npx|pnpx|bunx|(?:pnpm|yarn) dlx)(?:\.cmd)? (?:-y |--yes )?)?mcp-remote(?:\.cmd|@[\d.^~]+|@latest)?$/;

/** The remote server that a command line reaches through `mcp-remote`. */
export interface Bridged extends Pick<McpServer, "headers"> {
  readonly url: string;
  /** The words up to the bridge's name, and its options apart from the headers. */
  readonly start: readonly string[];
  readonly options: readonly string[];
}

export function bridgedBy(words: readonly string[]): Bridged | undefined {
  const end = words.findIndex((word) => word.startsWith("mcp-remote")) + 1;
  const start = words.slice(0, end);
  if (!PLAIN_BRIDGE.test(start.join(" "))) return undefined;
  const headers = new Map<string, string>();
  const rest = words.slice(end).filter((word, index, all) => {
    const isHeader = (at: number) => all[at] === "--header" && /^[\w-]+:/.test(all[at + 1] ?? "");
    if (isHeader(index - 1))
      headers.set(word.slice(0, word.indexOf(":")), word.slice(word.indexOf(":") + 1).trim());
    return !isHeader(index) && !isHeader(index - 1);
  });
  const [url, ...options] = rest;
  return url === undefined ? undefined : { url, headers: Object.fromEntries(headers), start, options };
}
