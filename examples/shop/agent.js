// An agent with no contract, to try `aclint tools list` and `aclint init --from` on.
import { generateText, tool } from "ai";
import { z } from "zod";

const order = z.object({ id: z.string() });

const tools = {
  getOrder: tool({ inputSchema: order, execute: ({ id }) => `${id} has shipped` }),
  sendReceipt: tool({ inputSchema: order, execute: ({ id }) => `sent a receipt for ${id}` }),
  cancelOrder: tool({ inputSchema: order, needsApproval: true, execute: ({ id }) => `cancelled ${id}` }),
};

export const ask = (model, messages) => generateText({ model, messages, tools });
