// Tools of the Vercel AI SDK behind a contract. Run: node examples/ai-sdk/agent.js
import { ApprovalPendingError, ContractEnforcer } from "aclint/runtime";
import { generateText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";

const enforcer = await ContractEnforcer.load(new URL("contract.yaml", import.meta.url));

const tools = {
  lookUp: tool({
    inputSchema: z.object({ order: z.string() }),
    execute: enforcer.gate("shop:orders:read", "permission", ({ order }) => `${order} has shipped`),
  }),
  refund: tool({
    inputSchema: z.object({ order: z.string(), amount: z.number() }),
    execute: enforcer.gate(
      "shop:refund",
      "side_effect",
      ({ order, amount }) => `refunded ${amount} on ${order}`,
    ),
  }),
  // The contract does not declare this one.
  erase: tool({
    inputSchema: z.object({ order: z.string() }),
    execute: enforcer.gate("shop:orders:delete", "side_effect", ({ order }) => `erased ${order}`),
  }),
};

/** One request from a person, to a mock model that answers with the given tool call. */
async function ask(prompt, toolName, input) {
  const model = new MockLanguageModelV3({
    doGenerate: {
      content: [{ type: "tool-call", toolCallId: "1", toolName, input: JSON.stringify(input) }],
      finishReason: { unified: "tool-calls" },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    },
  });
  const { content } = await enforcer.invoke(() => generateText({ model, tools, prompt }));
  const { output, error } = content.at(-1);
  console.log(`${toolName}: ${error ?? output}`);
  return error;
}

await ask("Where is A17?", "lookUp", { order: "A17" });
await ask("Make A17 go away", "erase", { order: "A17" });

const held = await ask("Refund A17", "refund", { order: "A17", amount: 250 });
if (held instanceof ApprovalPendingError) {
  // Here a person reads held.action and held.args, and agrees. Never make this a tool.
  await enforcer.approve(held.action, { args: held.args });
  await ask("Try the refund again", "refund", held.args);
}
