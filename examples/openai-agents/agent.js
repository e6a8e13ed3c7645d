// Tools of the OpenAI Agents SDK behind a contract. Run: node examples/openai-agents/agent.js
import { Agent, run, tool } from "@openai/agents";
import { guardTools } from "aclint/openai-agents";
import { ContractEnforcer } from "aclint/runtime";
import { z } from "zod";
import { model } from "./mock-model.js";

const enforcer = await ContractEnforcer.load(new URL("contract.yaml", import.meta.url));

const lookUp = tool({
  name: "lookUp",
  description: "Say where an order is",
  parameters: z.object({ order: z.string() }),
  execute: ({ order }) => `${order} has shipped`,
});
const refund = tool({
  name: "refund",
  description: "Refund an order",
  parameters: z.object({ order: z.string(), amount: z.number() }),
  execute: ({ order, amount }) => `refunded ${amount} on ${order}`,
});
const erase = tool({
  name: "erase",
  description: "Erase an order",
  parameters: z.object({ order: z.string() }),
  execute: ({ order }) => `erased ${order}`,
});

const agent = new Agent({ name: "support", model, tools: guardTools(enforcer, [lookUp, refund, erase]) });

// The rest is an ordinary chat loop, with the SDK's own approval flow.
for (const prompt of ["Where is A17?", "Erase A17", "Refund A17"]) {
  let result = await run(agent, prompt);
  const [request] = result.interruptions;
  if (request) {
    console.log(`Approve ${request.name} ${request.arguments}? Yes.`);
    result.state.approve(request);
    result = await run(agent, result.state);
  }
  console.log(result.finalOutput);
}
