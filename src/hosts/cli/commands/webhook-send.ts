import { inboxUrl, shownUrl } from "../../../beacon/post.js";
import { sendWebhook } from "../../../beacon/webhook-sender.js";
import { INBOX_PATH } from "../../../beacon/webhook.js";
import { shorten } from "../../../base/text/escape.js";
import { defineCommand } from "../command.js";
import { jsonLine } from "../json-line.js";
import { print, say } from "../output.js";
import { MESSAGE_FLAGS, RETRIES, signMessage } from "../sending.js";

export default defineCommand({
  usage: "webhook send URL [options]",
  operands: [1, 1],
  flags: MESSAGE_FLAGS,
  async run(flags, [address = ""]) {
    const url = inboxUrl(address);
    const envelope = await signMessage(flags, shownUrl(url));
    const { delivered, reason, status, body } = await sendWebhook(url, envelope, RETRIES);
    print(jsonLine(body));
    if (!delivered) {
      const hint =
        status === 404 && url.pathname !== INBOX_PATH ? `; an inbox is usually at ${INBOX_PATH}` : "";
      say(`refused with status ${status}${reason ? `: ${shorten(reason)}` : ""}${hint}`);
    } else if (reason === "replay_nonce") {
      say("delivered: an earlier attempt had arrived");
    }
    return delivered ? 0 : 1;
  },
});
