// Tools of the Vercel AI SDK behind a contract. Run: node examples/ai-sdk/agent.js
import { guardTools } from "aclint/ai-sdk";
import { ContractEnforcer } from "aclint/runtime";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";
import { model } from "./mock-model.js";

const enforcer = await ContractEnforcer.load(new URL("contract.yaml", import.meta.url));

const lookUp = tool({
  inputSchema: z.object({ order: z.string() }),
  execute: ({ order }) => `${order} has shipped`,
});
const refund = tool({
  inputSchema: z.object({ order: z.string(), amount: z.number() }),
  execute: ({ order, amount }) => `refunded ${amount} on ${order}`,
});
const erase = tool({
  inputSchema: z.object({ order: z.string() }),
  execute: ({ order }) => `erased ${order}`,
});

const tools = guardTools(enforcer, { lookUp, refund, erase });

// The rest is an ordinary chat loop, with the SDK's own approval flow.
for (const prompt of ["Where is A17?", "Erase A17", "Refund A17"]) {
  const messages = [{ role: "user", content: prompt }];
  const chat = () => generateText({ model, tools, messages, stopWhen: stepCountIs(2) });
  let result = await chat();
  const request = result.content.find(({ type }) => type === "tool-approval-request");
  if (request) {
    console.log(`Approve ${request.toolCall.toolName} ${JSON.stringify(request.toolCall.input)}? Yes.`);
    const yes = { type: "tool-approval-response", approvalId: request.approvalId, approved: true };
    messages.push(...result.response.messages, { role: "tool", content: [yes] });
    result = await chat();
  }
  console.log(result.text);
}
