/** Finds tools in files that are not code: n8n workflows, saved tool lists and MCP clients' settings. */
import { MAX_BYTES } from "../../base/source/faults.js";
import { parseYaml, TOO_MANY_TOKENS } from "../../base/source/yaml.js";
import { type Inventory, merged, UNPARSED } from "../model.js";
import { isSettingsFile, serversInSettings } from "./client-settings.js";
import { parseLooseJson } from "./json.js";
import { toolsInWorkflows } from "./n8n/workflow.js";
import { type Parsed, TOO_DENSE } from "./nodes.js";
import { toolsInList } from "./saved-list.js";

/** Text that every JSON file of each kind holds, and other JSON seldom does. A `/` starts a comment. */
const JSON_MARKERS = [
  /"type"\s*:\s*"(?:function"|[^"\n]{0,100}n8n-nodes-)/,
  /"input(?:Schema|_schema)"\s*[:/]/,
  /[".](?:mcpServers|mcp_servers|context_servers|modelContextProtocolServers|mcp\.servers|mcp)"\s*(?:\/|:\s*[{[/])/,
];

type Parser = (text: string) => Parsed;

interface Format {
  readonly name: string;
  readonly files: RegExp;
  /** A file without it is not parsed, and one with it is open if it cannot be read in full. */
  readonly marker: RegExp;
  readonly parser: () => Parser | Promise<Parser>;
}

const FORMATS: readonly Format[] = [
  {
    name: "JSON",
    files: /\.(?:jsonc?|code-workspace)$/i,
    marker: new RegExp(JSON_MARKERS.map(({ source }) => source).join("|")),
    parser: () => parseLooseJson,
  },
  {
    name: "TOML",
    files: /[\\/]\.codex[\\/].*\.toml$/i,
    marker: /mcp_servers/,
    parser: async () => (await import("./toml.js")).parseToml,
  },
  {
    name: "YAML",
    files: /[\\/]\.continue[\\/].*\.ya?ml$/i,
    marker: /mcpServers/,
    parser: () => (text) => {
      const { documents, faults } = parseYaml(text);
      if (faults[0]?.message === TOO_MANY_TOKENS) return TOO_DENSE;
      const [start] = faults.map(({ span }) => span.start);
      return { documents, mistake: start === undefined ? undefined : { start, end: start } };
    },
  },
];

const formatOf = (file: string) => FORMATS.find(({ files }) => files.test(file));

export const isDataFile = (file: string) => formatOf(file) !== undefined;

/** An ASCII character as an escape spells it, or the zero byte that UTF-16 puts beside one. */
const DISGUISE = /\\(?:x|u00|U000000)([2-7][\da-fA-F])|\0/g;

/** Whether a file is worth parsing. It takes the whole content, however large. */
export function mayHoldTools(file: string, content: Buffer): boolean {
  const text = content
    .toString("latin1")
    .replace(DISGUISE, (_, code?: string) => (code ? String.fromCharCode(parseInt(code, 16)) : ""));
  return isSettingsFile(file) || formatOf(file)?.marker.test(text) === true;
}

/** Reads a file that may hold tools. Data of any other kind gives nothing. */
export async function toolsInData(file: string, content: Buffer): Promise<Inventory> {
  const format = formatOf(file);
  if (!format) return merged([]);
  // Nothing is awaited after parsing, or the trees of all files would be in memory at once.
  const parse = await format.parser();
  const { documents, mistake, isTooDense } = parse(new TextDecoder().decode(content));
  const found = documents.flatMap((top) =>
    [toolsInWorkflows, toolsInList, serversInSettings].map((read) => read(top, file)),
  );
  if (!mistake && content.length <= MAX_BYTES) return merged(found);
  const span = mistake ?? { start: 0, end: 0 };
  const reason = isTooDense ? "the file has too many values to read" : whyUnread(content, format);
  return merged([...found, { open: [{ file, span, reason, key: UNPARSED, isUnread: true }] }]);
}

function whyUnread(content: Buffer, { name }: Format): string {
  if (content.length > MAX_BYTES) return `only the first ${MAX_BYTES / 2 ** 20} MiB of the file were read`;
  if (content.includes(0)) return "the file is not UTF-8 text";
  return `the file is not valid ${name}, or is nested too deeply, so it may hold more than was read`;
}
