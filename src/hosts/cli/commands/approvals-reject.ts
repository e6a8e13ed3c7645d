import { checkedAnswer } from "../../../enforce/requests/approval-request.js";
import { retrying } from "../../../enforce/requests/request-queue.js";
import { printRequest } from "../approvals/display.js";
import { loginName, QUEUE_FLAGS, QUEUE_USAGE, requireRequest, withQueue } from "../approvals/queue.js";
import { defineCommand } from "../command.js";

export default defineCommand({
  usage: `approvals reject ID [--reason TEXT] ${QUEUE_USAGE}`,
  operands: [1, 1],
  flags: { reason: { value: "TEXT", help: "Why; the model is told this" }, ...QUEUE_FLAGS },
  run: (flags, [id = ""]) =>
    withQueue(flags, async (queue) => {
      const answer = checkedAnswer({ approved: false, approver: loginName(), reason: flags.reason });
      const rejected = await retrying(async () => queue.update(await requireRequest(queue, id), { answer }));
      printRequest(rejected, flags.format);
      return 0 as const;
    }),
});
