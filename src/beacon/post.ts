import { type IncomingMessage, request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { quote } from "../base/text/escape.js";
import { MAX_BODY_BYTES } from "./body.js";
import { isObject, readJson } from "../signing/json-reader.js";
import { readStream } from "./read-stream.js";

/** The response to a post. The server may be another implementation, or not an inbox at all. */
export interface InboxResponse {
  readonly status: number;
  /** Empty unless the inbox sent a JSON object. */
  readonly body: Readonly<Record<string, unknown>>;
  /** In seconds. */
  readonly retryAfter?: number;
}

const TIMEOUT_MS = 15_000;

export function inboxUrl(text: string | URL): URL {
  const url = URL.canParse(String(text)) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Error(`${quote(String(text))} is not an http:// or https:// URL`);
}

/** The URL without its credentials and query, which may hold secrets. */
export function shownUrl(url: URL): string {
  return url.origin + url.pathname;
}

/** One request, on a connection of its own. It follows no redirect, and throws if there is no answer. */
export async function post(url: URL, text: string, timeout = TIMEOUT_MS): Promise<InboxResponse> {
  const signal = AbortSignal.timeout(timeout);
  const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(text) };
  const open = url.protocol === "https:" ? httpsRequest : httpRequest;
  const request = open(url, { method: "POST", headers, signal, agent: false });
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on("response", resolve).on("error", reject).end(text);
    });
    const reading = readJson(new TextDecoder().decode(await readStream(response, MAX_BODY_BYTES).bytes));
    return {
      status: response.statusCode ?? 0,
      body: "value" in reading && isObject(reading.value) ? reading.value : {},
      retryAfter: Number(response.headers["retry-after"]) || undefined,
    };
  } catch (cause) {
    throw signal.aborted ? new Error(`no answer in ${timeout / 1000} s`, { cause }) : cause;
  } finally {
    request.destroy();
  }
}

/** Whether the request's one envelope was accepted, and the reason if the response gives one. */
export function acceptanceOf({ status, body }: InboxResponse): { accepted: boolean; reason?: string } {
  const first: unknown = Array.isArray(body.results) ? body.results[0] : undefined;
  const result = isObject(first) ? first : {};
  const reason = result.reason ?? body.error;
  const stated = result.accepted ?? body.ok;
  return {
    accepted: status >= 200 && status < 300 && stated !== false,
    reason: typeof reason === "string" ? reason : undefined,
  };
}
