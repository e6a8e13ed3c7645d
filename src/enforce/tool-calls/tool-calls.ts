import { refuseUnknown } from "../../base/options/plain-data.js";
import { type Contract, TABLE_KEY } from "../../contract/model.js";
import type { Policy } from "../../contract/policy.js";
import type { LoggedDecision } from "../audit/audit-log.js";
import { clip, labelOf } from "../audit/audit.js";
import type { CallVerdict } from "../calls/call-evaluator.js";
import type { Decider } from "../calls/decider.js";
import {
  type AuditedDecision,
  type Decision,
  named,
  publicDecision,
  refused,
  refusedTool,
  throwUnlessAllowed,
} from "../calls/decisions.js";
import type { Attempt } from "../calls/enforcer-state.js";
import { runAndRecord, type RunningCall } from "../calls/running-call.js";
import { ContractViolationError } from "../errors.js";
import { userOf, waitOf } from "../options.js";
import { type Answer, argsText, checkedAnswer, type RequestStatus } from "../requests/approval-request.js";
import { HeldToolCall } from "../requests/held-tool-call.js";
import type { Warn } from "../warnings.js";
import { UNASKED_YES, withAdvice } from "./advice.js";
import { StartedCalls } from "./started-calls.js";

/**
 * The options of `callTool`.
 *
 * @example
 * const options: ToolCallOptions = { user: session.id, waitMs: 60_000, signal: request.signal };
 */
export interface ToolCallOptions {
  /** Who the agent is acting for. Conditions read it as `user()`, and each has their own cadence and requests. */
  readonly user?: string;
  /** How long a held call waits for its answer. By default it does not wait. */
  readonly waitMs?: number;
  /** Aborting it before the tool starts withdraws the call's request, and the tool never runs. */
  readonly signal?: AbortSignal;
}

/** What an SDK knows of a call, beside its arguments. */
export interface ChatCall {
  /** The model's own JSON, if a schema made the arguments of it. The SDK shows this, so a request does too. */
  readonly written?: unknown;
  /** The id under which the user has said yes to the call. */
  readonly yesTo?: string;
}

/** Where a call stands, before it is made. */
export interface HoldResult {
  readonly status: "allowed" | "denied" | "pending" | "approved";
  /** Present when the call is denied or pending. */
  readonly error?: Decision["error"];
  readonly requestId?: string;
  /** Whether the call is pending, and the person using the agent may answer it. */
  readonly mayAnswer: boolean;
}

/** Calls by a tool's name: `callTool`, and the parts of it that the adapters and the gateway need. */
export class ToolCalls {
  readonly policy: Policy;
  readonly contract: Contract;
  /** Why the contract admits no tool at all, if that is so. */
  readonly tableError: string | undefined;
  readonly started: StartedCalls;
  /** Whether every call runs, so that a host must hide, refuse and ask about nothing either. */
  readonly observes: boolean;
  readonly warn: Warn;

  constructor(private readonly decider: Decider) {
    this.policy = decider.evaluator.policy;
    this.contract = decider.loaded.contract;
    this.tableError = tableErrorOf(this.contract);
    this.started = new StartedCalls(decider);
    this.observes = decider.settings.observe;
    this.warn = decider.settings.warn;
  }

  /** A tool is "refused" when the table has it but admits no call of it. */
  statusOf(tool: string): "bound" | "refused" | "unknown" {
    const bound = this.policy.bindingOf(tool);
    if (!("decision" in bound)) return "bound";
    return bound.reason === "unknown-tool" ? "unknown" : "refused";
  }

  preview(tool: string, args: unknown, user?: string): Decision {
    const { decided, hold } = this.decider.evaluator.evaluateTool(tool, args, user);
    return publicDecision(withAdvice(hold?.pending() ?? decided));
  }

  async call<Args, Result>(
    tool: string,
    args: Args,
    run: (args: Args) => Result,
    options?: ToolCallOptions,
  ): Promise<Awaited<Result>> {
    // If this were found out after the decision, it would cost an approval and a place in the budget.
    if (typeof run !== "function") throw new TypeError("callTool needs a function to run");
    const allowed = await this.#allow(tool, args, options);
    return await runAndRecord(() => run(allowed.args), allowed.recordOutcome);
  }

  /** The first half of `call`. The caller runs the tool, and then calls `finish`. */
  async begin<Args>(
    tool: string,
    args: Args,
    options?: ToolCallOptions,
    chat?: ChatCall,
  ): Promise<RunningCall<Args>> {
    const allowed = await this.#allow(tool, args, options, chat);
    return runningCall(allowed.args, allowed);
  }

  /**
   * Opens or finds the request of a held call. It runs nothing and counts nothing.
   * Never call it for a call that comes back with an answer, or a replayed answer would open its own request.
   */
  async hold(
    tool: string,
    args: unknown,
    options: Pick<ChatCall, "written"> & { user?: string; callId?: string } = {},
  ): Promise<HoldResult> {
    if (this.observes) return { status: "allowed", mayAnswer: false };
    const user = userOf(options);
    const verdict = this.decider.evaluator.evaluateTool(tool, args, user);
    const held = this.#heldCall(verdict, tool, user, options.written);
    if (!(held instanceof HeldToolCall)) return holdResult(held ?? verdict.decided);
    try {
      const request = await held.open(options.callId);
      if (request === "granted") return { status: "approved", mayAnswer: false };
      if (request !== "full" && held.statusOf(request) === "approved") {
        return { status: "approved", requestId: request.id, mayAnswer: false };
      }
      return holdResult(held.decisionOn(request), held.mayAnswer);
    } catch (cause) {
      return holdResult(this.decider.state.storeFailed(verdict.action, cause));
    }
  }

  /**
   * Stores the answer that a framework or a form got from its user, and returns the request's status.
   * It is "unknown" unless `hold` was given the same call id, tool, arguments and user. Run nothing then.
   */
  async answer(
    tool: string,
    args: unknown,
    options: Answer & { user?: string; callId: string },
  ): Promise<RequestStatus | "unknown"> {
    const user = userOf(options);
    const { callId, approved, reason, approver = user } = options;
    const verdict = this.decider.evaluator.evaluateTool(tool, args, user);
    const held = this.#heldCall(verdict, tool, user);
    const store = (held: HeldToolCall) => held.answer(callId, checkedAnswer({ approved, approver, reason }));
    return this.#answer(verdict, held, { tool, user }, store);
  }

  /** Removes a call's request, unless it was rejected. */
  async withdraw(tool: string, args: unknown, options: { user?: string } = {}): Promise<void> {
    const user = userOf(options);
    const verdict = this.decider.evaluator.evaluateTool(tool, args, user);
    const held = this.#heldCall(verdict, tool, user);
    if (held instanceof HeldToolCall) await this.#orWarn(verdict, held.withdraw());
  }

  /** Counts and logs a call that a host denies for a reason of its own. If it only observes, it runs the call still. */
  async refuse(tool: string, args: unknown, why: string): Promise<RunningCall> {
    const { action = tool, type = "tool" } = this.policy.bindingOf(tool);
    const decided = refusedTool(tool, type, why);
    return runningCall(
      args,
      await this.decider.decide({ action, type, args, decided }, { tool: toolLabel(tool) }),
    );
  }

  /** Decides a call, and throws unless it may run now. */
  async #allow<Args>(
    tool: string,
    args: Args,
    options: ToolCallOptions = {},
    { written, yesTo }: ChatCall = {},
  ): Promise<Pick<LoggedDecision, "recordOutcome"> & { args: Args }> {
    refuseUnknown(options, ["user", "waitMs", "signal"]);
    const { signal } = options;
    const user = userOf(options);
    const waitMs = waitOf(options);
    signal?.throwIfAborted();

    let verdict = this.decider.evaluator.evaluateTool(tool, args, user);
    const held = this.#heldCall(verdict, tool, user, written);
    if (held && yesTo !== undefined && !this.observes) {
      const claim = (held: HeldToolCall) =>
        held.claim(yesTo, checkedAnswer({ approved: true, approver: user }));
      if ((await this.#answer(verdict, held, { tool, user }, claim)) === "unknown")
        throw new ContractViolationError(UNASKED_YES, { code: "APPROVAL_REFUSED" });
    }
    // The wait comes before the decision, so that a call is counted once, at the time when it would run.
    if (held instanceof HeldToolCall && waitMs > 0) {
      await this.#orWarn(verdict, held.wait(waitMs, signal));
      await this.#stopIfAborted(verdict, held, signal);
      // Meanwhile the contract's file may have changed, or a link in a path.
      const again = this.decider.evaluator.evaluateTool(tool, verdict.args, user);
      if (again.decided.error) verdict = again;
    }

    const origin = { tool: toolLabel(tool), user };
    const admitHeld = verdict.hold && held && ((attempt: Attempt) => this.#admitHeld(verdict, held, attempt));
    const { decided, recordOutcome } = await this.decider.decide(verdict, origin, admitHeld);
    if (signal?.aborted) {
      if (!decided.error) await recordOutcome?.("cancelled");
      await this.#stopIfAborted(verdict, held, signal);
    }
    throwUnlessAllowed(withAdvice(decided));
    return { args: verdict.args as Args, recordOutcome };
  }

  /** Stores an answer, or logs why it could not be. */
  async #answer(
    { action }: CallVerdict,
    held: HeldToolCall | AuditedDecision | undefined,
    { tool, user }: { tool: string; user: string | undefined },
    store: (held: HeldToolCall) => Promise<RequestStatus | "unknown">,
  ): Promise<RequestStatus | "unknown"> {
    let refusal = refused(`no open request matches this answer for ${named(tool)}`);
    try {
      const status = held instanceof HeldToolCall ? await store(held) : "unknown";
      if (status !== "unknown") return status;
    } catch (cause) {
      refusal = this.decider.state.storeFailed(action, cause);
    }
    await this.decider.logApproval({ action, tool: toolLabel(tool), user }, refusal);
    return "unknown";
  }

  /** Lets a held call through on its request's approval or on a grant, or says why not. */
  async #admitHeld(verdict: CallVerdict, held: HeldToolCall | AuditedDecision, attempt: Attempt) {
    const { state, approvers } = this.decider;
    const { action, type, hold, args, decided } = verdict;
    const failure = state.failedAlready(action, attempt);
    if (failure) return failure;
    if (held instanceof HeldToolCall)
      return held.admit(attempt).catch((cause: unknown) => state.storeFailed(action, cause));
    // The call cannot have a request, so only a grant can let it through, and with `approvers` none counts.
    if (approvers || !hold) return held;
    const refusal = await state.admit(action, attempt, type === "side_effect", state.grantsFor(hold, args));
    return refusal === "ungranted" ? held : (refusal ?? decided);
  }

  /** Nothing if the call is not held. If it is held but cannot have a request, the decision that says so. */
  #heldCall(
    verdict: CallVerdict,
    tool: string,
    user: string | undefined,
    written?: unknown,
  ): HeldToolCall | AuditedDecision | undefined {
    const { hold } = verdict;
    if (!hold) return undefined;
    const { requests } = this.decider;
    if (!requests || (!hold.copied && written === undefined)) return hold.pending();
    const args = argsText(written ?? verdict.args);
    if ("flaw" in args) return hold.pending({ remark: `nobody can be asked, as its arguments ${args.flaw}` });
    return new HeldToolCall(this.decider, requests, { ...verdict, hold }, { tool, user, args: args.text });
  }

  async #stopIfAborted(verdict: CallVerdict, held: unknown, signal: AbortSignal | undefined): Promise<void> {
    if (signal?.aborted && held instanceof HeldToolCall) await this.#orWarn(verdict, held.withdraw());
    signal?.throwIfAborted();
  }

  /** Turns a failure of the store into a warning, for a step that decides nothing. */
  async #orWarn({ action }: CallVerdict, work: Promise<void>): Promise<void> {
    await work.catch((cause: unknown) => this.decider.state.storeFailed(action, cause));
  }
}

const runningCall = <Args>(args: Args, { recordOutcome }: Pick<LoggedDecision, "recordOutcome">) => ({
  args,
  finish: recordOutcome ?? (() => Promise.resolve()),
});

const toolLabel = (tool: unknown) => (typeof tool === "string" ? clip(tool) : labelOf(tool));

function tableErrorOf({ table }: Contract): string | undefined {
  const [violation] = table.violations;
  if (violation) return `the contract's tool table is malformed: ${violation.message}`;
  return table.declared ? undefined : `the contract has no ${TABLE_KEY} tool table`;
}

function holdResult(decided: AuditedDecision, mayAnswer = false): HoldResult {
  const { decision, error, requestId } = withAdvice(decided);
  const status = ({ ALLOWED: "allowed", DENIED: "denied", PENDING: "pending" } as const)[decision];
  return { status, error, requestId, mayAnswer: mayAnswer && status === "pending" };
}
