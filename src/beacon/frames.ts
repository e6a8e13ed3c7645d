import { canonicalJson } from "../signing/canonical-json.js";
import { isObject, type JsonObject, readJsonAt } from "../signing/json-reader.js";

export const MAX_ENVELOPES = 100;

const HEADER = /\[BEACON v\d+\][ \t\r]*\n/;

/**
 * Writes an envelope as text that can travel inside any message.
 *
 * @example
 * await chat.post(`Please deploy.\n${frameEnvelope(envelope)}`);
 *
 * @throws TypeError if the envelope holds something that JSON cannot.
 */
export function frameEnvelope(envelope: object): string {
  return `[BEACON v2]\n${canonicalJson(envelope)}`;
}

/** The object after each header. JSON cannot contain a header, so no part of the text is read twice. */
export function scanFrames(text: string): JsonObject[] {
  const envelopes: JsonObject[] = [];
  for (const section of text.split(HEADER).slice(1)) {
    const start = section.indexOf("{");
    if (start < 0) continue;
    const reading = readJsonAt(section, start);
    if ("value" in reading && isObject(reading.value)) envelopes.push(reading.value);
    if (envelopes.length === MAX_ENVELOPES) break;
  }
  return envelopes;
}
