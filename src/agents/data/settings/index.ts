/** The registry of readers for clients' settings. */
import type { Node } from "../../../base/source/node.js";
import { type Inventory, merged } from "../../model.js";
import { startOfFile } from "../../place.js";
import { isExample } from "./examples.js";
import { SERVERS_IN_JSON, serversIn } from "./servers.js";

export interface SettingsReader {
  /** By the end of their paths, with forward slashes. */
  readonly files: RegExp;
  /** A file without this text tells the reader nothing, and is not parsed for it. */
  readonly marker: RegExp;
  readonly read: (documents: readonly Node[], file: string) => Inventory;
}

interface Traits {
  readonly marker?: RegExp;
  /** Nothing is known to load its files from a repository, so one may be only an example. */
  readonly mayBeExample?: boolean;
}

/** A reader that gives one agent for each file, with the file's servers. */
function client(
  name: string,
  files: RegExp,
  { marker = SERVERS_IN_JSON, mayBeExample }: Traits = {},
): SettingsReader {
  function read(documents: readonly Node[], file: string): Inventory {
    const servers = documents.flatMap((top) => serversIn(top, file));
    if (servers.length === 0) return merged([]);
    const open =
      mayBeExample && isExample(file) ? servers.map((place) => ({ ...place, isExample: true })) : servers;
    const agent = { name, framework: "mcp-client", ...startOfFile(file), tools: [], handoffs: [] };
    return { agents: [{ ...agent, open: open.map((to) => ({ to })) }], tools: [], open };
  }
  return { files, marker, read };
}

/** A file belongs to the first reader that names it. */
const READERS: readonly SettingsReader[] = [
  client("Claude Code", /\/(?:\.mcp|\.claude|\.claude\/settings(?:\.local)?|\.claude-plugin\/[^/]+)\.json$/i),
  client("Claude Desktop", /\/claude_desktop_config\.json$/i, { mayBeExample: true }),
  client("Cursor", /\/\.cursor\/mcp\.json$/i),
  client("VS Code", /(?:\/\.vscode\/(?:mcp|settings)\.json|[/.]devcontainer\.json|\.code-workspace)$/i),
  client("Codex", /\/\.codex\/.*\.toml$/i, { marker: /mcp_servers/ }),
  client("Gemini CLI", /\/(?:\.gemini\/settings|gemini-extension)\.json$/i),
  client("Zed", /\/\.zed\/settings\.json$/i),
  client("opencode", /\/\.?opencode\.jsonc?$/i),
  client("Continue", /\/\.continue\/.*\.jsonc?$/i),
  client("Continue", /\/\.continue\/.*\.ya?ml$/i, { marker: /mcpServers/ }),
  client("MCP client", /\.jsonc?$/i, { mayBeExample: true }),
];

export function settingsReaderOf(file: string): SettingsReader | undefined {
  const path = file.replaceAll("\\", "/");
  return READERS.find(({ files }) => files.test(path));
}
