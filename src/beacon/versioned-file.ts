import { parseJson } from "../base/source/json.js";
import { Lines } from "../base/source/lines.js";
import { type Data, isMap } from "../base/data.js";

/** Parses an identity or trust file as strict JSON, in which a repeated key cannot hide an earlier one. */
export function parseVersionedFile(content: string, { secret = false } = {}): Data {
  const { text, documents, faults } = parseJson(content.replace(/^\ufeff/, ""));
  const [[fault], [root]] = [faults, documents];
  if (fault) {
    // The parser's message may quote the text.
    const why = secret ? "invalid JSON" : fault.message;
    throw new Error(`line ${new Lines(text).lineAt(fault.span.start)}: ${why}`);
  }
  if (!isMap(root?.value)) throw new Error("it must hold a JSON object");
  if (root.value.version !== 1) throw new Error('its "version" must be 1');
  return root.value;
}
