import { isUtf8 } from "node:buffer";
import { MAX_BYTES } from "./faults.js";
import { parseJson } from "./json.js";
import { type Source, unreadable } from "./node.js";
import { parseYaml } from "./yaml.js";

export const BOM = "\ufeff";

/** Parses a file's content as its name says: `.json` is JSON, all else YAML. */
export function parseFile(content: string | Buffer, fileName: string): Source {
  return parseText(content, (text) => (/\.json$/i.test(fileName) ? parseJson(text) : parseYaml(text)));
}

/** Hands a parser the text of a file, if it is text and within the size limit. Spans do not count a BOM. */
export function parseText(content: string | Buffer, parse: (text: string) => Source): Source {
  if (Buffer.byteLength(content) > MAX_BYTES) {
    const message = `the file is larger than the limit of ${MAX_BYTES / 2 ** 20} MiB`;
    return unreadable("", [{ message, span: { start: 0, end: 0 } }]);
  }
  const decoded = content.toString();
  const text = decoded.startsWith(BOM) ? decoded.slice(1) : decoded;
  if (text.includes("\0") || (typeof content !== "string" && !isUtf8(content))) {
    const start = text.search(/[\0\ufffd]/);
    const fault = { message: "the file is not UTF-8 text", help: "save it as UTF-8" };
    return unreadable(text, [{ ...fault, span: { start, end: start + 1 } }]);
  }
  return parse(text);
}
