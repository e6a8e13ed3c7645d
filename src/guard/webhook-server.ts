import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { reporter } from "./on-error.js";
import { BODY_TIMEOUT_MS, createWebhook, type WebhookOptions } from "./webhook.js";

/** Longer than any request can take, unless its client will not read the answer. */
const CLOSE_DEADLINE_MS = BODY_TIMEOUT_MS + 5000;

/** The webhook on a server of its own. `close` takes no new request, and finishes the open ones. */
export async function serveWebhook(options: WebhookOptions, host: string, port: number) {
  const webhook = createWebhook(options);
  const open = new Set<ServerResponse>();
  const server = createServer({
    headersTimeout: options.timeout ?? BODY_TIMEOUT_MS,
    connectionsCheckingInterval: 1000,
  });

  // Once no request is open, what remains are connections that are silent or kept alive.
  const dropTheRest = () => !server.listening && open.size === 0 && server.closeAllConnections();
  server.on("request", (request, response) => {
    open.add(response);
    response.on("close", () => {
      open.delete(response);
      dropTheRest();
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
      for (const response of open) response.shouldKeepAlive = false;
      dropTheRest();
      await closed;
      clearTimeout(deadline);
    },
  };
}
