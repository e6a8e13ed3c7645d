// Stands in for a real model, so that the example needs no key. It calls one tool and repeats the result.
import { MockLanguageModelV3 } from "ai/test";

const CALLS = {
  "Where is A17?": ["lookUp", { order: "A17" }],
  "Erase A17": ["erase", { order: "A17" }],
  "Refund A17": ["refund", { order: "A17", amount: 250 }],
};

function replyTo({ text, output }) {
  if (output) return { type: "text", text: output.value };
  const [toolName, input] = CALLS[text];
  return { type: "tool-call", toolCallId: crypto.randomUUID(), toolName, input: JSON.stringify(input) };
}

export const model = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const reply = replyTo(prompt.at(-1).content.at(-1));
    const finishReason = { unified: reply.type === "text" ? "stop" : "tool-calls" };
    return { content: [reply], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  },
});
