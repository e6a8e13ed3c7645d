import { MAX_ENVELOPES, scanFrames } from "./frames.js";
import { isObject, type Json, readJson } from "../signing/json-reader.js";

export const MAX_BODY_BYTES = 2 ** 20;

/** Why a whole body is refused, before any envelope in it is checked. */
export interface BodyError {
  readonly status: 400 | 413;
  readonly error: string;
}

export const TOO_LARGE: BodyError = { status: 413, error: "Payload too large" };

/** The unchecked envelopes in the body of a webhook request. */
export function envelopesInBody(body: string): Json[] | BodyError {
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) return TOO_LARGE;
  const reading = readJson(body.replace(/^\ufeff/, ""));
  if ("fault" in reading) {
    return reading.fault === "depth" ? { status: 400, error: "Nested too deeply" } : scanFrames(body);
  }
  const { value } = reading;
  if (Array.isArray(value)) {
    return value.length > MAX_ENVELOPES ? { status: 400, error: "Too many envelopes" } : value;
  }
  if (!isObject(value)) return [];
  if (Object.hasOwn(value, "kind")) return [value];
  return typeof value.text === "string" ? scanFrames(value.text) : [];
}

/** The unchecked envelopes in a datagram or a chat message, where only frames count. */
export function envelopesInText(text: string): Json[] | BodyError {
  return Buffer.byteLength(text) > MAX_BODY_BYTES ? TOO_LARGE : scanFrames(text);
}
