// Stands in for a real model, so that the example needs no key. It calls one tool and repeats the result.
import { setTracingDisabled } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";

// Traces would be sent to OpenAI.
setTracingDisabled(true);

const CALLS = [
  ["lookUp", { order: "A17" }],
  ["erase", { order: "A17" }],
  ["refund", { order: "A17", amount: 250 }],
];

const repeatResult = modelResponder(({ request }) => [assistantMessage(request.input.at(-1).output.text)]);

export const model = new ScriptedModel(
  CALLS.flatMap(([name, args]) => [
    [functionCall(name, args, { callId: crypto.randomUUID() })],
    repeatResult,
  ]),
);
