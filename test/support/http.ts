import { once } from "node:events";
import { onTestFinished } from "vitest";

/** Starts a server on loopback until the test ends, and gives its URL. */
export async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
