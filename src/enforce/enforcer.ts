import { fileURLToPath } from "node:url";
import { idleApprovals } from "../contract/coverage.js";
import type { ActionType } from "../contract/policy.js";
import { refuseUnknown } from "../base/options/plain-data.js";
import { quote } from "../base/text/escape.js";
import type { AgentContract } from "./loading/agent-contract.js";
import { Approvers } from "./approvals/approvers.js";
import { type AuditEntry, AuditLog, CADENCE_RESET, labelOf, toTraceEntry } from "./audit/audit.js";
import { ANY_ARGS, bindingOf } from "./approvals/grants.js";
import { type Call, CallEvaluator } from "./calls/call-evaluator.js";
import { type Attempt, EnforcerState } from "./calls/enforcer-state.js";
import { type Enforceable, loadEmbedded, loadFile, requireMode } from "./loading/loading.js";
import { type EnforcerOptions, type EnforcerSettings, settingsOf } from "./options.js";
import {
  type Decision,
  granted,
  named,
  refused,
  type AuditedDecision,
  throwUnlessAllowed,
} from "./calls/decisions.js";
import type { ApprovalCommand } from "./approvals/approval-command.js";
import { snapshot } from "./calls/snapshot.js";
import { formatTrace } from "./audit/trace.js";

type Measures = Readonly<Record<string, unknown>>;

export interface CallDetails {
  /** What approval conditions read, and what a grant may be bound to. */
  readonly args?: unknown;
  /** What constraints bind, by their `type`. */
  readonly measures?: Measures;
}

type AuditedCall = Pick<Call, "action" | "args"> & { readonly type: string };

const UNSIGNED = "unsigned";
const ENVELOPE = { action: "(envelope)", type: "approval", args: undefined };
const INVOCATION = { action: "(invocation)", type: "invocation", args: undefined };

/** Lets an agent do what its contract declares, and nothing else. */
export class ContractEnforcer {
  readonly #loaded: Enforceable;
  readonly #settings: EnforcerSettings;
  readonly #evaluator: CallEvaluator;
  readonly #state: EnforcerState;
  readonly #audit: AuditLog;
  readonly #approvers: Approvers | undefined;

  /** Enforces a YAML or JSON file, for as long as it stays unchanged. */
  static load(file: string | URL, options: EnforcerOptions = {}): Promise<ContractEnforcer> {
    return new Promise((resolve) => {
      resolve(new ContractEnforcer(loadFile(file instanceof URL ? fileURLToPath(file) : file), options));
    });
  }

  /** Enforces a copy of an embedded contract. */
  static from(definition: AgentContract, options: EnforcerOptions = {}): ContractEnforcer {
    return new ContractEnforcer(loadEmbedded(definition), options);
  }

  private constructor(loaded: Enforceable, options: EnforcerOptions) {
    const settings = settingsOf(options);
    requireMode(loaded, settings.mode);
    this.#loaded = loaded;
    this.#settings = settings;
    this.#evaluator = new CallEvaluator(loaded);
    this.#state = new EnforcerState(loaded, settings);
    this.#audit = new AuditLog(settings.auditSize, settings.onAudit, settings.warn);
    // Even when undefined, so that a key missing from the environment never lets the agent approve itself.
    this.#approvers = "approvers" in options ? new Approvers(options.approvers, loaded, settings) : undefined;

    const { approvals, permissions, sideEffects } = loaded.contract;
    for (const { action } of idleApprovals(approvals, [...permissions.declared, ...sideEffects.declared])) {
      const message = `the approval ${quote(action)} covers no declared action, so it holds nothing`;
      settings.warn({ code: "APPROVAL_COVERS_NOTHING", severity: "medium", message });
    }
  }

  /** SHA-256, in hex, of the contract's file or of an embedded contract's `JSON.stringify`. */
  get hash(): string {
    return this.#loaded.hash;
  }

  /** Not a preview: the attempt is counted, and ALLOWED uses up its grant and its place in the budget. */
  async decide(action: string, type: ActionType, details: CallDetails = {}): Promise<Decision> {
    refuseUnknown(details, ["args", "measures"]);
    const { decided } = await this.#decide({ action, type, args: details.args, measures: details.measures });
    const { decision, error } = decided;
    return (error ? { decision, error } : { decision }) as Decision;
  }

  /** Like `decide`, but throws the error unless the call is allowed. */
  async enforce(action: string, type: ActionType, details?: CallDetails): Promise<void> {
    throwUnlessAllowed(await this.decide(action, type, details));
  }

  /**
   * Wraps `fn` so that each call is enforced first, with its first argument as the call's `args`.
   * When an approval or a measure depends on that argument, `fn` receives the copy that was checked.
   */
  gate<Args extends unknown[], Result, This = unknown>(
    action: string,
    type: ActionType,
    fn: (this: This, ...args: Args) => Result,
    options: { readonly measures?: (args: Args[0]) => Measures } = {},
  ): (this: This, ...args: Args) => Promise<Awaited<Result>> {
    refuseUnknown(options, ["measures"]);
    // Found out only at the call, it would cost a grant and a place in the budget.
    if (typeof fn !== "function") throw new TypeError("gate needs a function to wrap");
    const { measures } = options;
    const decide = (args: unknown) => this.#decide({ action, type, args, measures });
    return async function (...parameters): Promise<Awaited<Result>> {
      const { decided, args } = await decide(parameters[0]);
      throwUnlessAllowed(decided);
      if (parameters.length > 0) parameters[0] = args;
      return await fn.apply(this, parameters);
    };
  }

  /** Grants one call to an action: with `args`, a call with exactly those. */
  async approve(action: string, details: { readonly args?: unknown } = {}): Promise<void> {
    refuseUnknown(details, ["args"]);
    await this.#carryOutUnsigned({ ...details, kind: "approval", action });
  }

  /** Takes a grant or a cadence reset from `aclint approve`, as text or parsed. It needs the option `approvers`. */
  async acceptSigned(envelope: string | object): Promise<void> {
    if (!this.#approvers)
      throw new TypeError("acceptSigned needs the option approvers, to know whose keys count");
    const opened = await this.#approvers.open(envelope);
    if ("refusal" in opened) return this.#conclude(ENVELOPE, refused(opened.refusal));
    const { command, signer, signedAt } = opened;
    await this.#conclude(this.#auditedOf(command), await this.#carryOut(command, signer, signedAt));
  }

  /** Runs `fn` as one invocation of the agent, however many gated calls it makes. */
  async invoke<Result>(fn: () => Result): Promise<Awaited<Result>> {
    const { cadence } = this.#state;
    if (!cadence) return await fn();
    const attempt = await this.#state.countInvocation(this.#settings.now());
    const refusal = await this.#state.admit(INVOCATION.action, attempt, false);
    if (refusal) {
      await this.#record(INVOCATION, refusal, attempt);
      throwUnlessAllowed(refusal);
    }
    return cadence.run(attempt.now, attempt.cadence, fn);
  }

  /** Says that a person has started the agent anew, so that the invocations so far no longer count. */
  async resetCadence(): Promise<void> {
    await this.#carryOutUnsigned({ kind: "cadence_reset" });
  }

  /** Copies of the latest entries, oldest first. */
  getAuditLog(): AuditEntry[] {
    return this.#audit.entries();
  }

  /** The audit log in the trace format, as JSON Lines. */
  exportTrace(): string {
    return formatTrace(this.getAuditLog().map(toTraceEntry));
  }

  async #decide(call: Call): Promise<{ decided: AuditedDecision; args: unknown }> {
    const now = this.#settings.now();
    const { decided: byContract, args, hold } = this.#evaluator.evaluate(call);
    const audited = { action: call.action, type: call.type, args: this.#auditable(args) };
    const attempt = await this.#state.countCall(now);
    let decided = byContract;
    if (!byContract.error) {
      const need = hold && { hold, grantors: this.#approvers?.grantorsOf(hold.approvals) ?? [[UNSIGNED]] };
      decided =
        (await this.#state.admit(call.action, attempt, call.type === "side_effect", need)) ?? byContract;
    }
    await this.#record(audited, decided, attempt);
    return { decided, args };
  }

  async #carryOutUnsigned(command: ApprovalCommand): Promise<void> {
    const refusal = this.#approvers && refused("this enforcer takes only signed ones, through acceptSigned");
    await this.#conclude(
      this.#auditedOf(command),
      refusal ?? (await this.#carryOut(command, UNSIGNED, Infinity)),
    );
  }

  /** `grantor` is a signer's key, or UNSIGNED. A grant runs from `signedAt`, or from now if that is sooner. */
  async #carryOut(command: ApprovalCommand, grantor: string, signedAt: number): Promise<AuditedDecision> {
    const by = grantor === UNSIGNED ? "" : `, signed by ${grantor}`;
    const tampering = this.#evaluator.tampering();
    if (tampering) return tampering;
    if (command.kind === "cadence_reset") {
      await this.#state.cadence?.reset();
      return granted(`the cadence starts afresh${by}`);
    }

    const action = named(command.action);
    const scope = this.#evaluator.scopeOf(command.action);
    const args = snapshot(command.args);
    if (!scope) return refused(`${action} is not declared; use the name that the call uses`);
    if (!args.copied) return refused(`its args hold ${args.flaw}`);
    if (this.#approvers?.hasSay(grantor, scope) === false) {
      return refused(`its signer is not the approver that the contract names for ${action}`);
    }
    const now = this.#settings.now();
    const expiresAt = Math.min(signedAt, now) + this.#settings.grantTtlMs;
    if (expiresAt < now) return refused("it has expired");
    // Even `args: undefined` binds, so that approving a held call never approves more than that call.
    const binding = "args" in command ? bindingOf(args.value) : ANY_ARGS;
    await this.#state.grant(scope, binding, grantor, expiresAt, now);
    return granted(`granted once, for ${binding === ANY_ARGS ? "any args" : "one set of args"}${by}`);
  }

  #auditedOf(command: ApprovalCommand): AuditedCall {
    return command.kind === "approval"
      ? { action: command.action, type: "approval", args: this.#auditable(command.args) }
      : { action: CADENCE_RESET, type: "approval", args: undefined };
  }

  /** Records what became of an approval, and throws if it was refused. */
  async #conclude(audited: AuditedCall, decided: AuditedDecision): Promise<void> {
    const now = this.#settings.now();
    const invocation = this.#state.cadence?.current(now);
    await this.#record(audited, decided, {
      now,
      invocation,
      cadence: invocation ? invocation.count : "within",
    });
    throwUnlessAllowed(decided);
  }

  #auditable(args: unknown): unknown {
    if (!this.#settings.auditArgs) return undefined;
    const copy = snapshot(args);
    return copy.copied ? copy.value : `(not recorded: they hold ${copy.flaw})`;
  }

  #record({ action, type, args }: AuditedCall, decided: AuditedDecision, attempt: Attempt): Promise<void> {
    const entry: AuditEntry = {
      time: attempt.now,
      action: labelOf(action),
      type: labelOf(type),
      decision: decided.decision,
      reason: decided.reason,
      field: decided.field,
      declared:
        type === "approval"
          ? this.#evaluator.scopeOf(action) !== undefined
          : this.#evaluator.policy.declarationsOf(action, type).length > 0,
      withinCadence: attempt.cadence === "within",
      invocation: attempt.invocation?.id,
      contractHash: this.hash,
      provisional: this.#loaded.mode === "draft",
    };
    return this.#audit.record(args === undefined ? entry : { ...entry, args });
  }
}
