import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { reporter } from "./on-error.js";
import { BODY_TIMEOUT_MS, createWebhook, type WebhookOptions } from "./webhook.js";

/** Longer than any request can take, unless its client will not read the answer. */
const CLOSE_DEADLINE_MS = BODY_TIMEOUT_MS + 5000;
const MAX_CONNECTIONS = 2048;
/** Node parses every request that a client sends ahead, without waiting for the earlier answers. */
const MAX_PIPELINED_REQUESTS = 16;

/** The webhook on a server of its own. `close` takes no new request, and finishes the open ones. */
export async function serveWebhook(options: WebhookOptions, host: string, port: number) {
  const webhook = createWebhook(options);
  /** Each connection's unfinished responses. The connection that was used longest ago is first. */
  const connections = new Map<Socket, Set<ServerResponse>>();
  const openResponses = () => [...connections.values()].flatMap((responses) => [...responses]);
  const server = createServer({
    headersTimeout: options.timeout ?? BODY_TIMEOUT_MS,
    connectionsCheckingInterval: 1000,
  });

  // During shutdown, once no request is open, the remaining connections are idle and can be closed.
  const closeIfFinished = () =>
    !server.listening && openResponses().length === 0 && server.closeAllConnections();
  function disconnect(socket: Socket) {
    connections.delete(socket.destroy());
    closeIfFinished();
  }
  server.on("connection", (socket: Socket) => {
    // Refusing the new connection instead would let idle ones keep every sender out.
    const [leastRecent] = connections.keys();
    if (leastRecent && connections.size >= MAX_CONNECTIONS) disconnect(leastRecent);
    connections.set(
      socket.on("close", () => disconnect(socket)),
      new Set(),
    );
  });
  server.on("request", (request, response) => {
    const { socket } = request;
    const open = connections.get(socket);
    if (!open || open.size >= MAX_PIPELINED_REQUESTS) {
      disconnect(socket);
      return;
    }
    connections.delete(socket);
    connections.set(socket, open.add(response));
    response.on("close", () => {
      open.delete(response);
      closeIfFinished();
    });
    if (!server.listening) response.shouldKeepAlive = false;
    webhook.node(request, response);
  });
  await once(server.listen(port, host), "listening");
  server.on("error", reporter(options.onError));

  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), CLOSE_DEADLINE_MS);
      const closed = once(server.close(), "close");
      for (const response of openResponses()) response.shouldKeepAlive = false;
      closeIfFinished();
      await closed;
      clearTimeout(deadline);
    },
  };
}
