import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { INVALID_PARAMS, Refusal } from "../protocol/message.js";
import type { ToolCall } from "./call.js";

/** How long a person has to answer a question. */
export const QUESTION_TIMEOUT_MS = 15 * 60_000;

interface Paused {
  readonly call: ToolCall;
  readonly settle: (isResumed: boolean) => void;
}

/**
 * In the modern era a question is an `input_required` result, and its answer is the same call made again
 * with the result's `requestState`. That state is the client's to forge, so ours is a random token that
 * serves once, for the same tool and arguments.
 */
export class Rounds {
  readonly #paused = new Map<unknown, Paused>();
  #isClosed = false;

  /** Replies with a question, and says whether the call came back. If so, `call.exchange` is the new one. */
  ask(call: ToolCall, questionWith: (token: string) => string): Promise<boolean> {
    if (call.exchange.state === "closed") return Promise.resolve(false);
    const token = randomUUID();
    call.exchange.reply(questionWith(token));
    if (this.#isClosed) return Promise.resolve(false);
    return new Promise((resolve) => {
      const settle = (isResumed: boolean) => {
        clearTimeout(timer);
        this.#paused.delete(token);
        resolve(isResumed);
      };
      const timer = setTimeout(settle, QUESTION_TIMEOUT_MS, false);
      this.#paused.set(token, { call, settle });
    });
  }

  /**
   * Hands a retry to the call that waits for it.
   * @throws Refusal if none does.
   */
  resume({ name, args, exchange }: ToolCall): void {
    const paused = this.#paused.get(exchange.request.params.requestState);
    const isSame = paused?.call.name === name && isDeepStrictEqual(paused.call.args, args);
    if (isSame) paused.call.exchange = exchange;
    paused?.settle(isSame);
    if (!isSame) {
      throw new Refusal(INVALID_PARAMS, "the requestState is spent, has expired, or belongs to another call");
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const { settle } of this.#paused.values()) settle(false);
  }
}
