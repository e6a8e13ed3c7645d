import { refuseUnknown } from "../../base/options/plain-data.js";
import type { Decider } from "../calls/decider.js";
import { named, refused, throwUnlessAllowed } from "../calls/decisions.js";
import { stateKeyOf } from "../calls/enforcer-state.js";
import { type Answer, checkedAnswer } from "./approval-request.js";
import { retrying } from "./request-queue.js";

/** Stores an answer that the application has collected. It logs and throws a refusal. */
export async function answerRequest(decider: Decider, id: string, given: Answer): Promise<void> {
  refuseUnknown(given, ["approved", "approver", "reason"]);
  const answer = checkedAnswer(given);
  if (typeof id !== "string") throw new TypeError("a request's id is a string");
  const { loaded, settings, approvers, requests: queue } = decider;

  /** Gives the reason for a refusal, "conflict" to try again, or nothing once the answer is stored. */
  async function tryToAnswer(): Promise<string | undefined> {
    const request = await queue?.byId(id);
    const { stateKey, contractHash } = request?.content ?? {};
    if (!queue || !request || stateKey !== stateKeyOf(loaded, settings) || contractHash !== loaded.hash) {
      return `this agent has no open request ${named(id)}`;
    }
    if (answer.approved && approvers) return "this enforcer takes only signed ones";
    if (request.answer?.approved === false) return answer.approved ? "the request was rejected" : undefined;
    return (await queue.update(request, { answer })) === "conflict" ? "conflict" : undefined;
  }

  const action = "(request)";
  const denial = await retrying(tryToAnswer).then(
    (why) => (why === undefined ? undefined : refused(why)),
    (cause: unknown) => decider.state.storeFailed(action, cause),
  );
  if (denial) throwUnlessAllowed(await decider.logApproval({ action }, denial));
}
