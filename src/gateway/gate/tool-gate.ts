import { randomUUID } from "node:crypto";
import { valueAt } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import type { RunningCall } from "../../enforce/calls/running-call.js";
import type { ToolCalls } from "../../enforce/tool-calls/tool-calls.js";
import type { Exchange } from "../exchange.js";
import { capabilitiesIn, isModern, showsForms } from "../protocol/era.js";
import { withMember } from "../protocol/json.js";
import { INVALID_PARAMS, Refusal } from "../protocol/message.js";
import type { Relay } from "../relay.js";
import { deny, readCall, type ToolCall } from "./call.js";
import { ask, formFor } from "./form.js";
import { type GatedTool, gatedTools } from "./gated-tools.js";
import { OfferedTools } from "./offered-tools.js";
import type { Pin } from "./pin.js";
import { Rounds } from "./rounds.js";
import { statusOfResult, Tasks } from "./tasks.js";

export interface ToolGateOptions {
  readonly pin?: Pin;
  /** How long a held call waits for `aclint approvals`. */
  readonly waitMs: number;
}

/** Where a call's approval stands before its decision. A call that was "refused" has had its reply. */
type Approval = "not held" | "given in the form" | "awaited" | "refused";

type Outcome = Parameters<RunningCall["finish"]>[0];

// What the model is told. As in the enforcer's own messages, no command is named.
const REJECTED =
  "The tool did not run: the user rejected this call. Do not try it again or look for a way round.";

const STALLED =
  "The tool did not run: the connection is too far behind. Ask the user before you call it again.";

const unanswered = (requestId = "") =>
  `The tool did not run: the form that asked for approval was not accepted (request ${requestId}). ` +
  "Tell the user, and once it is approved call it again with exactly the same arguments.";

const NOT_AS_PINNED = "is not offered by the server as it was pinned";

const STATE = ["params", "requestState"];

/** The retry that answers our form carries what is not for the server. */
const withoutFormAnswer = (text: string) =>
  withMember(withMember(text, STATE, undefined), ["params", "inputResponses"], undefined);

/** Takes each `tools/call` through the contract's table. */
export class ToolGate {
  readonly offered: OfferedTools;
  readonly tasks = new Tasks();
  /** What a legacy client said that it can do. */
  legacyCapabilities: unknown;
  readonly #tools: ReadonlyMap<unknown, GatedTool>;
  /** The calls in progress that may have an approval request. */
  readonly #mayBeHeld = new Map<ToolCall, Promise<void>>();
  readonly #rounds = new Rounds();
  /** Resolves once every call so far is dispatched. */
  #dispatched = Promise.resolve();

  constructor(
    private readonly calls: ToolCalls,
    private readonly relay: Relay,
    private readonly options: ToolGateOptions,
  ) {
    this.#tools = gatedTools(calls);
    this.offered = new OfferedTools((name) => this.#tools.has(name), options.pin, relay.toServer);
  }

  async call(exchange: Exchange): Promise<void> {
    const call = readCall(exchange);
    if (exchange.request.params.requestState !== undefined) {
      this.#rounds.resume(call);
      return;
    }
    // An error may come when the call has come back under another id.
    const work = this.#process(call).catch((error: unknown) => call.exchange.failWith(error));
    if (this.#tools.get(call.name)?.mayBeHeld) this.#mayBeHeld.set(call, work);
    await work;
    this.#mayBeHeld.delete(call);
  }

  close(): void {
    this.#rounds.close();
  }

  /** One decision and one outcome for a call, however many rounds it takes. */
  async #process(call: ToolCall): Promise<void> {
    const first = call.exchange;
    const earlierCalls = this.#dispatched;
    this.#dispatched = earlierCalls.then(() => first.dispatched);
    const tool = this.#tools.get(call.name);
    const objection = tool && (await this.#objectionTo(call, tool));
    const observed = objection === undefined ? undefined : await this.#refuse(call, objection);
    // Calls that have waited for one listing go on in turn, or a read could overtake the write before it.
    if (tool && this.options.pin) await earlierCalls;

    // Nobody would hear the result of a call with no id, so nobody is asked about it.
    const approval =
      tool?.mayBeHeld && first.request.id !== undefined ? await this.#seekApproval(call) : "not held";
    if (approval === "refused") return;
    const running = observed ?? (await this.#decide(call, approval));
    if (!running) return;

    let outcome: Outcome | undefined = "failed";
    try {
      if (approval !== "not held" && !(await this.#isStillAllowed(call))) return;
      const { text } = call.exchange.request;
      outcome = await this.#run(call, running, call.exchange === first ? text : withoutFormAnswer(text));
    } finally {
      if (outcome) await running.finish(outcome);
    }
  }

  /**
   * For an allowed call that has waited for a person. Meanwhile the tool or the contract may have changed, or a
   * cancellation may have got stuck behind other input. If so, the client is told.
   */
  async #isStillAllowed(call: ToolCall): Promise<boolean> {
    if (this.calls.observes) return true;
    if (!(await this.offered.isUnchanged(call.name, call.exchange))) await this.#refuse(call, NOT_AS_PINNED);
    const { decision, error } = this.calls.preview(call.name, call.args);
    const objection = decision === "DENIED" ? error.message : this.relay.isStalled ? STALLED : undefined;
    if (objection) deny(call, objection);
    return !objection;
  }

  /** Why the gateway itself would deny a call of a bound tool. */
  async #objectionTo({ name, args, exchange }: ToolCall, tool: GatedTool): Promise<string | undefined> {
    const flaw = tool.check(args);
    if (flaw) return flaw;
    const isUnchanged = await this.offered.isUnchanged(name, exchange).catch((error: unknown) => {
      if (this.calls.observes) return false;
      throw error;
    });
    return isUnchanged ? undefined : NOT_AS_PINNED;
  }

  /** Logs a denial of the gateway's own, and throws it unless the gateway only observes. */
  async #refuse({ name, args }: ToolCall, why: string): Promise<RunningCall> {
    const running = await this.calls.refuse(name, args, why);
    if (this.calls.observes) return running;
    throw new Refusal(INVALID_PARAMS, `the tool ${quote(name)} ${why}`);
  }

  /** Opens the request of a held call, and puts it to the client's user if they may answer. */
  async #seekApproval(call: ToolCall): Promise<Approval> {
    const { name, args, exchange } = call;
    // A call that is cancelled and at once made again must not find the request that is being withdrawn.
    for (const [other, work] of this.#mayBeHeld) {
      // Only earlier calls are waited for, so that no two wait for each other.
      if (other === call) break;
      if (!other.exchange.wasCancelled) continue;
      exchange.release();
      await work;
    }
    const callId = randomUUID();
    const { status, mayAnswer, requestId } = await this.calls.hold(name, args, { callId });
    if (status !== "pending") return "not held";
    const capabilities = isModern(exchange.request)
      ? capabilitiesIn(exchange.request)
      : this.legacyCapabilities;
    const form = mayAnswer && showsForms(capabilities) ? formFor(call) : undefined;
    if (form || this.options.waitMs > 0) exchange.dispatch();
    if (!form) return "awaited";

    const approved = await ask(call, form, this.relay.toClient, this.#rounds);
    if (approved !== undefined) await this.calls.answer(name, args, { callId, approved });
    if (approved) return "given in the form";
    // A modern form closes its exchange as a matter of course, and its client never says that it has given up.
    const isAbandoned = !isModern(exchange.request) && exchange.state === "closed";
    if (isAbandoned) await this.calls.withdraw(name, args);
    deny(call, approved === false ? REJECTED : unanswered(requestId));
    return "refused";
  }

  /** Gives nothing if the call may not run, and has then told the client why. */
  async #decide(call: ToolCall, approval: Approval): Promise<RunningCall | undefined> {
    const { name, args, exchange } = call;
    const waitMs = approval === "awaited" ? this.options.waitMs : 0;
    if (exchange.state === "closed") {
      if (approval !== "not held") await this.calls.withdraw(name, args);
      return undefined;
    }
    try {
      return await this.calls.begin(
        name,
        args,
        approval === "not held" ? {} : { waitMs, signal: exchange.signal },
      );
    } catch (error) {
      if (this.#tools.has(name)) deny(call, reasonOf(error));
      else exchange.fail(INVALID_PARAMS, reasonOf(error));
      return undefined;
    }
  }

  /** Forwards an allowed call, and each round in which the client answers the server's own questions. */
  async #run(call: ToolCall, { finish }: RunningCall, firstText: string): Promise<Outcome | undefined> {
    for (let text = firstText; ;) {
      const { exchange } = call;
      const response = await exchange.forward(text);
      if (exchange.request.id === undefined) return undefined;
      if (!response) return exchange.wasCancelled ? "cancelled" : "failed";
      const field = (key: string) => valueAt(response.result, [key]);
      if (field("resultType") !== "input_required") {
        exchange.reply(response.text);
        return this.tasks.follow(response.result, finish) ? undefined : statusOfResult(response.result);
      }
      const question = (token: string) => withMember(response.text, ["result", "requestState"], token);
      if (!(await this.#rounds.ask(call, question))) return "cancelled";
      if (!(await this.#isStillAllowed(call))) return "failed";
      const state = field("requestState");
      text = withMember(call.exchange.request.text, STATE, typeof state === "string" ? state : undefined);
    }
  }
}
