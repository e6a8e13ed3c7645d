import { reasonOf } from "../../../base/text/phrases.js";
import type { OpenRequest } from "../../../enforce/requests/request-queue.js";
import { requestAsText, shownStatus } from "../approvals/display.js";
import { publicRequest } from "../../../enforce/requests/approval-request.js";
import { QUEUE_FLAGS, QUEUE_USAGE, withQueue } from "../approvals/queue.js";
import { defineCommand } from "../command.js";
import { jsonLine } from "../json-line.js";
import { print, say } from "../output.js";

export default defineCommand({
  usage: `approvals list ${QUEUE_USAGE}`,
  operands: [0, 0],
  flags: QUEUE_FLAGS,
  run: (flags) =>
    withQueue(flags, async (queue) => {
      const waiting: OpenRequest[] = [];
      let unreadable = false;
      for (const key of await queue.keys()) {
        // One request that cannot be read must not hide the others.
        try {
          const request = await queue.byKey(key);
          if (request && shownStatus(request) === "pending") waiting.push(request);
        } catch (error) {
          unreadable = true;
          say(`a request is left out: ${reasonOf(error)}`);
        }
      }
      waiting.sort((one, other) => one.record.expiresAt - other.record.expiresAt);
      if (flags.format === "json")
        print(jsonLine({ requests: waiting.map(({ content }) => publicRequest(content)) }));
      else print(waiting.map(requestAsText).join("\n\n") || "No requests are waiting");
      return unreadable ? 2 : 0;
    }),
});
