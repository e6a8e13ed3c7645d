import { isObject, type JsonObject, readJson } from "./json-reader.js";

/** Parses an identity or trust file. Its errors never quote the text, which may hold a private key. */
export function parseVersionedFile(text: string): JsonObject {
  const reading = readJson(text.replace(/^\ufeff/, ""));
  if ("fault" in reading) {
    throw new Error(`it is not valid JSON (line ${text.slice(0, reading.end).split("\n").length})`);
  }
  if (!isObject(reading.value)) throw new Error("it must hold a JSON object");
  if (reading.value.version !== 1) throw new Error('its "version" must be 1');
  return reading.value;
}
