import { randomUUID } from "node:crypto";
import type { Data } from "../../base/data.js";
import { type Id, requestLine, type Response } from "./message.js";

/** Sends requests of our own to one side, under ids that the other side cannot guess or collide with. */
export class Requester {
  readonly #prefix = `aclint-${randomUUID()}-`;
  readonly #waiting = new Map<Id | undefined, (response?: Response) => void>();
  #sent = 0;
  #isClosed = false;

  constructor(private readonly send: (line: string) => void) {}

  /** Gives nothing if no answer comes in time, the signal aborts, or the connection closes. */
  request(
    method: string,
    params: Data,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<Response | undefined> {
    if (this.#isClosed || signal?.aborted) return Promise.resolve(undefined);
    const id = `${this.#prefix}${++this.#sent}`;
    this.send(requestLine(id, method, params));
    return new Promise((resolve) => {
      const settle = (response?: Response) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
        this.#waiting.delete(id);
        resolve(response);
      };
      const cancel = () => {
        this.send(requestLine(undefined, "notifications/cancelled", { requestId: id }));
        settle();
      };
      const timer = setTimeout(cancel, timeoutMs);
      signal?.addEventListener("abort", cancel);
      this.#waiting.set(id, settle);
    });
  }

  /** Takes a response if it is to one of our requests, however late, and says whether it was. */
  take(response: Response): boolean {
    this.#waiting.get(response.id)?.(response);
    return typeof response.id === "string" && response.id.startsWith(this.#prefix);
  }

  close(): void {
    this.#isClosed = true;
    for (const settle of this.#waiting.values()) settle();
  }
}
