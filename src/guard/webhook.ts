import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { MAX_BODY_BYTES, TOO_LARGE } from "./body.js";
import { deliver, type Inbox } from "./inbox.js";
import { reporter } from "./on-error.js";
import { readStream } from "./read-stream.js";

export interface WebhookOptions extends Inbox {
  /** Shown by GET /beacon/health. */
  readonly agentId?: string;
  /** Milliseconds for a request's body to arrive. 10,000 by default. */
  readonly timeout?: number;
}

export interface Webhook {
  /** A listener for `http.createServer`. */
  readonly node: (request: IncomingMessage, response: ServerResponse) => void;
  /** A handler for a Fetch-style server. */
  readonly fetch: (request: Request) => Promise<Response>;
}

interface Incoming {
  readonly method?: string;
  readonly path: string;
  readonly declaredLength: number;
  readonly openBody: () => Readable;
}

interface Outgoing {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly text: string;
}

export const INBOX_PATH = "/beacon/inbox";
export const BODY_TIMEOUT_MS = 10_000;
/** How long a refused upload may go on, since cutting it off at once could destroy the answer unread. */
const LINGER_MS = 2000;

export function createWebhook(options: WebhookOptions): Webhook {
  const { guard, agentId, timeout = BODY_TIMEOUT_MS } = options;
  const onError = reporter(options.onError);

  async function route({ method, path, declaredLength, openBody }: Incoming): Promise<Outgoing> {
    if (path === "/beacon/health" && (method === "GET" || method === "HEAD")) {
      return json(200, { ok: true, beacon_version: "1.0.0", agent_id: agentId });
    }
    if (path !== INBOX_PATH || method !== "POST") return failure(404, "Not found");
    const body = declaredLength > MAX_BODY_BYTES ? tooLarge() : await readBody(openBody(), timeout);
    if (typeof body !== "string") return body;
    const reply = await guard.receive(body);
    if (!(await deliver(reply, options))) return failure(500, "Internal error");
    return json(reply.status, reply.body, reply.retryAfter);
  }

  const answer = (incoming: Incoming) =>
    route(incoming).catch((error: unknown) => {
      onError(error);
      return failure(500, "Internal error");
    });

  return {
    node(request, response) {
      void answer({
        method: request.method,
        path: request.url?.split("?", 1)[0] ?? "",
        declaredLength: Number(request.headers["content-length"]),
        openBody() {
          if (request.readableEnded) throw new Error("mount the Beacon webhook before any body parser");
          return request;
        },
      }).then((outgoing) => respond(request, response, outgoing));
    },
    async fetch(request) {
      let body: Readable | undefined;
      const { status, headers, text } = await answer({
        method: request.method,
        path: new URL(request.url).pathname,
        declaredLength: Number(request.headers.get("content-length")),
        openBody: () => (body = request.body ? Readable.fromWeb(request.body) : Readable.from([])),
      });
      body?.destroy();
      return new Response(text, { status, headers });
    },
  };
}

/** The body, or the answer to give when there is no reading it. */
function readBody(stream: Readable, timeout: number): Promise<string | Outgoing> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(failure(408, "Request timed out")), timeout);
    void readStream(stream, MAX_BODY_BYTES)
      .then(
        (text) => resolve(text ?? tooLarge()),
        () => resolve(failure(400, "Request interrupted")),
      )
      .finally(() => clearTimeout(timer));
  });
}

function respond(request: IncomingMessage, response: ServerResponse, { status, headers, text }: Outgoing) {
  // A framework's own time-out may have answered already.
  if (response.headersSent) return;
  if (request.complete) {
    response.writeHead(status, headers).end(text);
    return;
  }
  response.writeHead(status, { ...headers, connection: "close" }).write(text);
  const timer = setTimeout(() => response.end(), LINGER_MS);
  request.on("end", () => response.end()).resume();
  response.on("close", () => clearTimeout(timer));
}

function json(status: number, body: object, retryAfter?: number): Outgoing {
  const text = JSON.stringify(body);
  const headers: Record<string, string> = {
    "content-type": "application/json",
    "content-length": String(Buffer.byteLength(text)),
    "x-content-type-options": "nosniff",
  };
  if (retryAfter !== undefined) headers["retry-after"] = String(retryAfter);
  return { status, headers, text };
}

const failure = (status: number, error: string) => json(status, { ok: false, error });
const tooLarge = () => failure(TOO_LARGE.status, TOO_LARGE.error);
