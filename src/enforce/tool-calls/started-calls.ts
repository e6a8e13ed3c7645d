import { digest } from "../../store/format.js";
import type { Decider } from "../calls/decider.js";
import { stateKeyOf } from "../calls/enforcer-state.js";

interface StartedCall {
  readonly tool: string;
  readonly args: unknown;
  /** The model's own JSON. */
  readonly written?: unknown;
  readonly callId: string;
  readonly user: string | undefined;
}

/**
 * The calls that were let through to a tool which can pause, and is then invoked again.
 * A saved run can come back from a client, so its own word that a call has started counts for nothing.
 * If the store fails, a call is not remembered, and so is decided anew.
 */
export class StartedCalls {
  constructor(private readonly decider: Decider) {}

  async add(call: StartedCall): Promise<void> {
    const { store, now, requestTtlMs } = this.decider.settings;
    await store.grant(this.#keyOf(call), now() + requestTtlMs, now()).catch(() => undefined);
  }

  /** Whether the call has started, and may go on. */
  async has(call: StartedCall): Promise<boolean> {
    const { evaluator, approvers, settings } = this.decider;
    const { decided, hold } = evaluator.evaluateTool(call.tool, call.args, call.user);
    // With `approvers` only a signature counts, because whoever can write to the store can add a call.
    if (decided.error || (hold && approvers)) return false;
    const needs = { grants: [[this.#keyOf(call)]], dryRun: true };
    return (await settings.store.admit(needs, settings.now()).catch(() => undefined)) === "admitted";
  }

  #keyOf({ tool, written, callId, user }: StartedCall): string {
    const { loaded, settings } = this.decider;
    return digest(stateKeyOf(loaded, settings), loaded.hash, JSON.stringify([tool, written, callId, user]));
  }
}
