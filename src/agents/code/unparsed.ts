/** Source files that are not parsed, and whether they may hide tools. */
import { isGenerated, isMinified } from "../../repository/source-files.js";
import { FRAMEWORKS } from "./frameworks/index.js";
import { plainName } from "./javascript/specifiers.js";

/** UTF-16 and UTF-32 begin with their byte order mark, or else put a zero beside the first ASCII character. */
export const isWide = (content: Buffer) =>
  /^(?:\xff\xfe|\xfe\xff|[^]?\0)/.test(content.toString("latin1", 0, 2));

/** The ASCII text of a file in any of these encodings, for a quick look. */
export const narrowed = (content: Buffer): Buffer =>
  isWide(content) ? Buffer.from(content.filter((byte) => byte !== 0)) : content;

/** In a folder such as `static/vendor`, a script this large was not written by hand. */
const BUNDLE_BYTES = 100_000;

/** Whether JavaScript is minified or bundled, by its path in the repository and its content. */
export function isBundle(path: string, content: Buffer): boolean {
  if (!/\.[cm]?js$/i.test(path)) return false;
  const isSaid = /\.(?:min|bundle)\.\w+$/i.test(path) || (isGenerated(path) && content.length > BUNDLE_BYTES);
  return isSaid || isMinified(content);
}

/** The keys with which tools are sent to a model or an MCP client. A minifier cannot rename them. */
const TOOL_KEYS =
  /\b(?:inputSchema|input_schema|functionDeclarations|tool_choice)["']?\s*:|["'`]function["'`],\s*["']?function["']?\s*:|\btools["']?\s*:\s*\[\s*\{\s*["']?type["']?\s*:\s*["'`]function/;
const SPECIFIER = /\b(?:from|import|require)\s*(?:\(\s*)?["']([^"'\s]{1,200})["']/g;

/** A stricter look than other files get, since most bundles are of user interfaces, and many of those say "tool". */
export function bundleMayHoldTools(content: Buffer): boolean {
  const text = content.toString("latin1");
  const isFramework = ([, specifier = ""]: RegExpExecArray) =>
    FRAMEWORKS.some(({ packages }) => packages?.test(`${plainName(specifier)}.`));
  return TOOL_KEYS.test(text) || [...text.matchAll(SPECIFIER)].some(isFramework);
}
