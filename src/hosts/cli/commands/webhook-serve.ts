import { hasIdentity, identityPath, loadPublicIdentity } from "../../../beacon/identity-file.js";
import { serveWebhook } from "../../../beacon/webhook-server.js";
import { INBOX_PATH } from "../../../beacon/webhook.js";
import { defineCommand } from "../command.js";
import { listeningFlags, listenUntilStopped } from "../listening.js";

const PORT = 8402;

export default defineCommand({
  usage: "webhook serve [options]",
  operands: [0, 0],
  flags: listeningFlags(PORT),
  async run(flags) {
    const agentId = hasIdentity() ? (await loadPublicIdentity(identityPath())).agentId : undefined;
    return listenUntilStopped(flags, {
      defaultPort: PORT,
      url: (authority) => `http://${authority}${INBOX_PATH}`,
      listen: (inbox, host, port) => serveWebhook({ ...inbox, agentId }, host, port),
    });
  },
});
