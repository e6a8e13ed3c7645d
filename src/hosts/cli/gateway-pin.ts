// The saved tool lists that `mcp run` holds a server to.
import { dirname, resolve } from "node:path";
import { mayHoldTools, toolsInData } from "../../agents/data/index.js";
import { search } from "../../agents/search.js";
import { rootOfSources, sourcesOf } from "../../agents/sources.js";
import { isList, valueAt } from "../../base/data.js";
import { reasonOf } from "../../base/text/phrases.js";
import type { Contract } from "../../contract/model.js";
import { isTool, Pin, type ToolDefinition } from "../../gateway/gate/pin.js";
import { readJson } from "../../gateway/protocol/json.js";
import { WorkingTree } from "../../repository/working-tree.js";
import { parseOrThrow, readAs } from "./gateway-files.js";
import { say } from "./output.js";

const JSON_FILE = /\.jsonc?$/i;
/** What `aclint mcp list > FILE` leaves when it fails, or when the server has no tools. */
const NO_TOOLS = /^\s*(?:\{\s*"tools"\s*:\s*\[\s*\]\s*\}\s*)?$/;

type Report = (message: string) => void;

export function readPin(files: readonly string[], report: Report): Pin {
  const tools = files.flatMap((file) => readAs("pin", resolve(file), toolsIn));
  return new Pin(tools, report);
}

/**
 * The saved lists among a contract's sources as one pin, if there are any.
 * @throws if one is missing or damaged, since that would turn the pin off.
 */
export async function pinOfSources(
  contract: Contract,
  contractFile: string,
  report: Report,
): Promise<Pin | undefined> {
  const [sources, folder, view] = [sourcesOf(contract), dirname(resolve(contractFile)), new WorkingTree()];
  const { files, named, unmatched } = search(
    sources,
    folder,
    view,
    rootOfSources(sources, folder, folder, view),
  );
  try {
    for (const { path, reason } of unmatched) {
      if (JSON_FILE.test(path)) throw new Error(`cannot use the pin ${resolve(folder, path)}: ${reason}`);
      // A contract is often deployed without its code.
      say(`the source ${reason}, so it pins no tools`);
    }
    const lists = [];
    for (const file of files.filter((file) => JSON_FILE.test(file)))
      if (await mayBeSavedList(file, named.has(file))) lists.push(file);
    return lists.length > 0 ? readPin(lists, report) : undefined;
  } catch (cause) {
    const advice = "it is in the contract's sources, so save it with aclint mcp list, or pass --no-pin";
    throw new Error(`${reasonOf(cause)}; ${advice}`, { cause });
  }
}

/** Whether the linter finds MCP tools in the file, or cannot tell. */
async function mayBeSavedList(file: string, isNamed: boolean): Promise<boolean> {
  const bytes = readAs("pin", file, (bytes) => bytes);
  if (NO_TOOLS.test(bytes.toString())) return true;
  if (!isNamed && !mayHoldTools(file, bytes)) return false;
  const { tools, open } = await toolsInData(file, bytes);
  return tools.some(({ framework }) => framework === "mcp") || open.some(({ isUnread }) => isUnread);
}

/** Takes what `aclint mcp list` printed, one or more `tools/list` responses, or a bare list of tools. */
function toolsIn(bytes: Buffer): readonly ToolDefinition[] {
  const { text } = parseOrThrow(bytes, "pin.json");
  if (text.trim() === "") throw new Error("it is empty");
  const { value, ambiguity } = readJson(text);
  if (ambiguity) throw new Error(ambiguity);
  const toolsOn = (page: unknown) => valueAt(page, ["result", "tools"]) ?? valueAt(page, ["tools"]);
  const tools = isList(value) ? value.flatMap((item) => toolsOn(item) ?? item) : toolsOn(value);
  if (isList(tools) && tools.every(isTool)) return tools;
  throw new Error("it is not a list of tools from aclint mcp list");
}
