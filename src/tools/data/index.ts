import { MAX_BYTES } from "../../base/source/faults.js";
import type { Inventory } from "../model.js";
import { isSettingsFile, serversInSettings } from "./client-settings.js";
import { parseLooseJson } from "./document.js";
import { toolsInWorkflows } from "./n8n/workflow.js";
import { toolsInList } from "./saved-list.js";

/** Codex keeps its MCP servers in TOML, and Continue in YAML. */
const OTHER_SETTINGS = /[\\/](?:\.codex[\\/]config\.toml|\.continue[\\/].*\.ya?ml)$/;

/** The files that are searched as data, and not as code. */
export const DATA_FILE = new RegExp(String.raw`\.(?:jsonc?|code-workspace)$|${OTHER_SETTINGS.source}`, "i");

/** Text that every file of each kind holds. An escape may spell any of it. */
const MARKER =
  /n8n-nodes-|"input(?:Schema|_schema)"|"type":\s*"function"|mcp_?servers|context_servers|"mcp[".]|\\u00[4-7]/i;

/** Text that other JSON does not hold, so that a file with it is open if it cannot be read in full. */
const SURE_MARKER = /"mcpServers"\s*:|"type":\s*"n8n-nodes-/;

/** Whether a file is worth parsing. */
export const mayHoldJsonTools = (file: string, content: Buffer): boolean =>
  isSettingsFile(file) || MARKER.test(content.toString("latin1"));

/** Reads n8n workflows, saved tool lists and MCP client settings. Any other JSON gives nothing. */
export function toolsInJson(file: string, content: Buffer): Inventory {
  if (OTHER_SETTINGS.test(file)) {
    const reason = "these settings name MCP servers, in a format that aclint does not read";
    return { tools: [], open: [{ file, span: { start: 0, end: 0 }, reason, key: "unparsed" }] };
  }
  const text = new TextDecoder().decode(content);
  const { top, mistake } = parseLooseJson(text);
  const found = top ? [toolsInWorkflows, toolsInList, serversInSettings].map((read) => read(top, file)) : [];
  const tools = found.flatMap((inventory) => inventory.tools);
  const open = found.flatMap((inventory) => inventory.open);
  if (mistake && (!top || tools.length + open.length > 0 || isSettingsFile(file) || SURE_MARKER.test(text))) {
    const reason =
      content.length > MAX_BYTES
        ? `only the first ${MAX_BYTES / 2 ** 20} MiB of the file were read`
        : "the file is not valid JSON, or is nested too deeply, so it may hold more than was read";
    open.push({ file, span: mistake, reason, key: "unparsed" });
  }
  return { tools, open };
}
