// Asks the person at the client to approve a call, in the way of the call's era.
import { type Data, valueAt } from "../../base/data.js";
import { argumentLines, exact } from "../../enforce/requests/exact-text.js";
import { isModern } from "../protocol/era.js";
import { resultLine } from "../protocol/message.js";
import type { Requester } from "../protocol/requester.js";
import type { ToolCall } from "./call.js";
import { QUESTION_TIMEOUT_MS, type Rounds } from "./rounds.js";

/** A person approves only what they are shown, so arguments that will not fit go to `aclint approvals`. */
const MAX_SHOWN_CHARACTERS = 100_000;

const METHOD = "elicitation/create";

/** The params of the form for a call, unless its arguments are too long for one. */
export function formFor({ name, args }: ToolCall): Data | undefined {
  const shown = argumentLines(args);
  if (shown.length > MAX_SHOWN_CHARACTERS) return undefined;
  return {
    message: `aclint: allow one call of ${exact(name)} with these arguments?\n\n${shown}`,
    // A required field with no default, since some clients accept an empty form unasked.
    requestedSchema: {
      type: "object",
      properties: { approve: { type: "boolean", title: "Allow this call" } },
      required: ["approve"],
    },
  };
}

/** Gives nothing unless a person plainly said yes or no: a client may decline a form that it never showed. */
export async function ask(
  call: ToolCall,
  form: Data,
  client: Requester,
  rounds: Rounds,
): Promise<boolean | undefined> {
  const { request, signal } = call.exchange;
  let answer: unknown;
  if (isModern(request)) {
    const question = {
      resultType: "input_required",
      inputRequests: { aclint: { method: METHOD, params: form } },
    };
    const isResumed = await rounds.ask(call, (requestState) =>
      resultLine(request.id, { ...question, requestState }),
    );
    answer = isResumed ? valueAt(call.exchange.request.params, ["inputResponses", "aclint"]) : undefined;
  } else {
    answer = (await client.request(METHOD, form, QUESTION_TIMEOUT_MS, signal))?.result;
  }
  const approve = valueAt(answer, ["content", "approve"]);
  return valueAt(answer, ["action"]) === "accept" && typeof approve === "boolean" ? approve : undefined;
}
