import { fileURLToPath } from "node:url";
import { refuseUnknown } from "../base/options/plain-data.js";
import type { ActionType } from "../contract/policy.js";
import { Approvers } from "./approvals/approvers.js";
import { Granter } from "./approvals/granter.js";
import { type AuditEntry, toTraceEntry } from "./audit/audit.js";
import { formatTrace } from "./audit/trace.js";
import { Decider } from "./calls/decider.js";
import { type Decision, publicDecision, throwUnlessAllowed } from "./calls/decisions.js";
import { isAsyncGeneratorFunction, iterablePromise, runAndRecord } from "./calls/running-call.js";
import type { AgentContract } from "./loading/agent-contract.js";
import { type Enforceable, loadEmbedded, loadFile, requireMode } from "./loading/loading.js";
import { refuseLostControls, setupWarnings } from "./loading/setup-checks.js";
import { type EnforcerOptions, settingsOf, userOf } from "./options.js";
import { answerRequest } from "./requests/answer-request.js";
import { type ToolCallOptions, ToolCalls } from "./tool-calls/tool-calls.js";
import { OBSERVING } from "./warnings.js";

type Measures = Readonly<Record<string, unknown>>;

/** What a gated `async function*` returns is iterable, as well as a promise. */
type Streamed<Result> = [Result] extends [AsyncGenerator<infer Item>] ? AsyncIterable<Item> : unknown;

/**
 * What `decide` and `enforce` know of a call.
 *
 * @example
 * const details: CallDetails = { args: { amount: 40 }, measures: { spend: 40 } };
 */
export interface CallDetails {
  /** What approval conditions read, and what a grant may be bound to. */
  readonly args?: unknown;
  /** What constraints bind, by their `type`. */
  readonly measures?: Measures;
  /** Who the agent is acting for, which conditions read as `user()`. */
  readonly user?: string;
}

/**
 * Lets an agent do what its contract declares, and nothing else.
 *
 * @example
 * const enforcer = await ContractEnforcer.load("contract.yaml");
 * const invoice = await enforcer.callTool("getInvoice", { id: "A17" }, getInvoice);
 */
export class ContractEnforcer {
  /** @internal What the framework adapters and the MCP gateway are built on. */
  readonly toolCalls: ToolCalls;
  readonly #decider: Decider;
  readonly #granter: Granter;

  /**
   * Enforces a YAML or JSON file, for as long as it stays unchanged.
   *
   * @example
   * const enforcer = await ContractEnforcer.load("contract.yaml", { onPending: notifyApprover });
   * @throws {ContractValidationError} If the file cannot be read, or the contract cannot be enforced.
   * @throws {ProvisionalContractError} If the contract is a draft, and `mode` is not `draft`.
   * @throws {TypeError} If an option is unknown or invalid.
   */
  static load(file: string | URL, options: EnforcerOptions = {}): Promise<ContractEnforcer> {
    return new Promise((resolve) => {
      resolve(new ContractEnforcer(loadFile(file instanceof URL ? fileURLToPath(file) : file), options));
    });
  }

  /**
   * Enforces a copy of an embedded contract.
   *
   * @example
   * const enforcer = ContractEnforcer.from(defineContract({ version: 1.2, system: { name: "reader" } }));
   * @throws As `load` does.
   */
  static from(definition: AgentContract, options: EnforcerOptions = {}): ContractEnforcer {
    return new ContractEnforcer(loadEmbedded(definition), options);
  }

  private constructor(loaded: Enforceable, options: EnforcerOptions) {
    const settings = settingsOf(options, loaded.contract);
    requireMode(loaded, settings.mode);
    refuseLostControls(loaded.contract);
    // `approvers: undefined` is an error, so that an unset environment variable cannot turn signatures off.
    const approvers = "approvers" in options ? new Approvers(options.approvers, loaded, settings) : undefined;
    this.#decider = new Decider(loaded, settings, approvers);
    this.#granter = new Granter(this.#decider);
    this.toolCalls = new ToolCalls(this.#decider);
    if (settings.observe) settings.warn(OBSERVING);
    for (const warning of setupWarnings(loaded.contract)) settings.warn(warning);
  }

  /** SHA-256, in hex, of the contract's file or of an embedded contract's `JSON.stringify`. */
  get hash(): string {
    return this.#decider.loaded.hash;
  }

  /**
   * What the contract alone says to a call of a tool. It reads no state, uses nothing up and logs nothing.
   *
   * @example
   * const needsApproval = enforcer.previewTool("payInvoice", { total: 2500 }).decision === "PENDING";
   */
  previewTool(name: string, args?: unknown, options?: { readonly user?: string }): Decision {
    return this.toolCalls.preview(name, args, userOf(options));
  }

  /**
   * Decides a call by the contract's tool table, calls `run` with the copy of `args` that was checked, and
   * records the outcome. A held call becomes an approval request. An error's message is meant for the model.
   *
   * @example
   * const receipt = await enforcer.callTool("payInvoice", args, payInvoice, { user: "ada", waitMs: 60_000 });
   * @throws {ApprovalPendingError} If the call needs an approval, and has none after `waitMs`.
   * @throws {ContractViolationError} If the contract denies the call, or its request is rejected or gone.
   * @throws {GuardrailViolationError} If the call is over a limit, or the store or a required log has failed.
   * @throws Whatever `run` throws, or the reason of an aborted `signal`.
   */
  callTool<Args, Result>(
    name: string,
    args: Args,
    run: (args: Args) => Result,
    options?: ToolCallOptions,
  ): Promise<Awaited<Result>> {
    return this.toolCalls.call(name, args, run, options);
  }

  /**
   * Approves or rejects a request from your own code, as `aclint approvals` does from a terminal.
   *
   * @example
   * await enforcer.answerRequest(request.id, { approved: false, approver: "grace", reason: "paid last week" });
   * @throws {ContractViolationError} If the agent has no such request, or an approval must be signed.
   */
  answerRequest(
    id: string,
    answer: { readonly approved: boolean; readonly approver?: string; readonly reason?: string },
  ): Promise<void> {
    return answerRequest(this.#decider, id, answer);
  }

  /**
   * Decides a call that you will make yourself. This is no preview: the attempt is counted, and ALLOWED uses
   * up its grant and its place in the budget.
   *
   * @example
   * const { decision, error } = await enforcer.decide("bank:pay", "side_effect", { args: { amount: 40 } });
   */
  async decide(action: string, type: ActionType, details: CallDetails = {}): Promise<Decision> {
    refuseUnknown(details, ["args", "measures", "user"]);
    const { args, measures } = details;
    const user = userOf(details);
    const verdict = this.#decider.evaluator.evaluate({ action, type, args, measures, user });
    return publicDecision((await this.#decider.decide(verdict, { user })).decided);
  }

  /**
   * Like `decide`, but throws the error unless the call is allowed.
   *
   * @example
   * await enforcer.enforce("invoices:read", "permission");
   * @throws {ApprovalPendingError | ContractViolationError | GuardrailViolationError}
   */
  async enforce(action: string, type: ActionType, details?: CallDetails): Promise<void> {
    throwUnlessAllowed(await this.decide(action, type, details));
  }

  /**
   * Wraps `fn` so that each call is enforced first, with its first argument as the call's `args`.
   * When an approval or a measure depends on that argument, `fn` receives the copy that was checked.
   * If `fn` is an `async function*`, the wrapper's result can be iterated as well as awaited.
   *
   * @example
   * const pay = enforcer.gate("bank:pay", "side_effect", transfer, { measures: ({ amount }) => ({ spend: amount }) });
   * @throws {TypeError} If `fn` is not a function. The wrapper throws as `enforce` does.
   */
  gate<Args extends unknown[], Result, This = unknown>(
    action: string,
    type: ActionType,
    fn: (this: This, ...args: Args) => Result,
    options: { readonly measures?: (args: Args[0]) => Measures } = {},
  ): (this: This, ...args: Args) => Promise<Awaited<Result>> & Streamed<Result> {
    refuseUnknown(options, ["measures"]);
    // If this were found out only at the call, it would cost a grant and a place in the budget.
    if (typeof fn !== "function") throw new TypeError("gate needs a function to wrap");
    const [decider, { measures }] = [this.#decider, options];
    async function gated(this: This, ...parameters: Args): Promise<Awaited<Result>> {
      const verdict = decider.evaluator.evaluate({ action, type, args: parameters[0], measures });
      const { decided, recordOutcome } = await decider.decide(verdict);
      throwUnlessAllowed(decided);
      if (parameters.length > 0) parameters[0] = verdict.args;
      return await runAndRecord(() => fn.apply(this, parameters), recordOutcome);
    }
    function streaming(this: This, ...parameters: Args) {
      return iterablePromise(gated.apply(this, parameters));
    }
    return (isAsyncGeneratorFunction(fn) ? streaming : gated) as ReturnType<
      typeof this.gate<Args, Result, This>
    >;
  }

  /**
   * Grants one call to an action, by any user. With `args`, the call must have exactly those arguments.
   *
   * @example
   * await enforcer.approve("bank:pay", { args: { amount: 2500 } });
   * @throws {ContractViolationError} If the action is not declared, or the enforcer has `approvers`.
   * @throws The store's error, if the grant cannot be stored.
   */
  async approve(action: string, details: { readonly args?: unknown } = {}): Promise<void> {
    refuseUnknown(details, ["args"]);
    await this.#granter.acceptUnsigned({ ...details, kind: "approval", action });
  }

  /**
   * Takes a grant or a cadence reset from `aclint approve`, as text or parsed. It needs the option `approvers`.
   *
   * @example
   * await enforcer.acceptSigned(await readFile("approval.json", "utf8"));
   * @throws {ContractViolationError} If the envelope is not an approver's, is stale, or has been used.
   */
  acceptSigned(envelope: string | object): Promise<void> {
    return this.#granter.acceptSigned(envelope);
  }

  /**
   * Runs `fn` as one invocation of the agent, however many gated calls it makes.
   *
   * @example
   * const reply = await enforcer.invoke(() => agent.answer(question), { user: "ada" });
   * @throws {GuardrailViolationError} If the cadence has `deny` and is exceeded, or the store has failed.
   */
  async invoke<Result>(fn: () => Result, options?: { readonly user?: string }): Promise<Awaited<Result>> {
    const user = userOf(options);
    const { state, settings } = this.#decider;
    if (!state.cadence) return await fn();
    const attempt = await state.countInvocation(settings.now(), user);
    await this.#decider.admitInvocation(attempt);
    return state.cadence.run(attempt.now, attempt.cadence, fn);
  }

  /**
   * Says that a person has started the agent anew, so that the invocations so far no longer count.
   *
   * @example
   * await enforcer.resetCadence({ user: "ada" });
   * @throws As `approve` does.
   */
  async resetCadence(options?: { readonly user?: string }): Promise<void> {
    await this.#granter.acceptUnsigned({ kind: "cadence_reset" }, userOf(options));
  }

  /**
   * Copies of the latest entries, oldest first.
   *
   * @example
   * const denied = enforcer.getAuditLog().filter(({ decision }) => decision === "DENIED");
   */
  getAuditLog(): AuditEntry[] {
    return this.#decider.log.entries();
  }

  /**
   * The audit log in the trace format, as JSON Lines.
   *
   * @example
   * await writeFile("run.jsonl", enforcer.exportTrace());
   */
  exportTrace(): string {
    return formatTrace(this.getAuditLog().map(toTraceEntry));
  }
}
