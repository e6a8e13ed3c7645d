import { printRequest } from "../approvals/display.js";
import { QUEUE_FLAGS, QUEUE_USAGE, requireRequest, withQueue } from "../approvals/queue.js";
import { defineCommand } from "../command.js";

export default defineCommand({
  usage: `approvals show ID ${QUEUE_USAGE}`,
  operands: [1, 1],
  flags: QUEUE_FLAGS,
  run: (flags, [id = ""]) =>
    withQueue(flags, async (queue) => {
      printRequest(await requireRequest(queue, id), flags.format);
      return 0 as const;
    }),
});
