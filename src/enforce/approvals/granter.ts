import { CADENCE_RESET } from "../audit/audit.js";
import type { Decider } from "../calls/decider.js";
import { type AuditedDecision, granted, named, refused, throwUnlessAllowed } from "../calls/decisions.js";
import { UNSIGNED } from "../calls/enforcer-state.js";
import { snapshot } from "../calls/snapshot.js";
import type { ApprovalCommand } from "./approval-command.js";
import { ANY_ARGS, bindingOf } from "./grants.js";

const ENVELOPE = "(envelope)";

/** What became of a command. `undo` is there for a grant that was stored. */
type CarriedOut = AuditedDecision & { readonly undo?: () => Promise<unknown> };

/** Carries out grants and cadence resets. It logs each one, and throws if it is refused or cannot be stored. */
export class Granter {
  constructor(private readonly decider: Decider) {}

  /** `user` is whose cadence a reset is for. */
  async acceptUnsigned(command: ApprovalCommand, user?: string): Promise<void> {
    if (!this.decider.approvers) return this.#accept(command, UNSIGNED, Infinity, user);
    const refusal = refused("this enforcer takes only signed ones, through acceptSigned");
    throwUnlessAllowed(await this.decider.logApproval(this.#about(command, user), refusal));
  }

  async acceptSigned(envelope: string | object): Promise<void> {
    const { approvers, state } = this.decider;
    if (!approvers) throw new TypeError("acceptSigned needs the option approvers, to know whose keys count");
    const opened = await approvers.open(envelope);
    if ("command" in opened) return this.#accept(opened.command, opened.signer, opened.signedAt);
    if ("storeError" in opened) state.storeFailed(ENVELOPE, opened.storeError);
    throwUnlessAllowed(await this.decider.logApproval({ action: ENVELOPE }, refused(opened.refusal)));
  }

  /** `grantor` is a signer's key, or UNSIGNED. */
  async #accept(command: ApprovalCommand, grantor: string, signedAt: number, user?: string): Promise<void> {
    const about = this.#about(command, user);
    const approver = this.decider.approvers?.describe(grantor);
    const { undo, ...decided } = await this.#carryOut(command, grantor, signedAt, user);
    const logged = await this.decider.logApproval(about, { ...decided, approver });
    // A required audit file has no line for the grant, so no call may run by it.
    if (logged.error) await undo?.();
    // `approve` is documented to throw the store's own error.
    if (logged.error?.code === "STORE_UNAVAILABLE") throw logged.error.cause;
    throwUnlessAllowed(logged);
  }

  /** A grant's time runs from `signedAt`, or from now if that is sooner. */
  async #carryOut(
    command: ApprovalCommand,
    grantor: string,
    signedAt: number,
    user: string | undefined,
  ): Promise<CarriedOut> {
    const { evaluator, state, approvers, settings } = this.decider;
    const by = grantor === UNSIGNED ? "" : `, signed by ${grantor}`;
    const tampering = evaluator.tampering();
    if (tampering) return tampering;
    if (command.kind === "cadence_reset") {
      return this.#store(CADENCE_RESET, () => state.cadence?.reset(user), `the cadence starts afresh${by}`);
    }

    const action = named(command.action);
    const scope = evaluator.scopeOf(command.action);
    const args = snapshot(command.args);
    if (!scope) return refused(`${action} is not declared; use the name that the call uses`);
    if (!args.copied) return refused(`its args hold ${args.flaw}`);
    if (approvers?.mayApprove(grantor, scope) === false) {
      return refused(`its signer is not the approver that the contract names for ${action}`);
    }
    const now = settings.now();
    const expiresAt = Math.min(signedAt, now) + settings.grantTtlMs;
    if (expiresAt < now) return refused("it has expired");
    // Even `args: undefined` binds, so that approving a held call never approves more than that call.
    const binding = "args" in command ? bindingOf(args.value) : ANY_ARGS;
    const reason = `granted once, for ${binding === ANY_ARGS ? "any args" : "one set of args"}${by}`;
    const stored = await this.#store(
      command.action,
      () => state.grant(scope, binding, grantor, expiresAt, now),
      reason,
    );
    const undo = () =>
      state
        .revoke(scope, binding, grantor)
        .catch((cause: unknown) => state.storeFailed(command.action, cause));
    return stored.error ? stored : { ...stored, undo };
  }

  async #store(action: string, write: () => unknown, reason: string): Promise<AuditedDecision> {
    try {
      await write();
      return granted(reason);
    } catch (cause) {
      return this.decider.state.storeFailed(action, cause);
    }
  }

  #about(command: ApprovalCommand, user: string | undefined) {
    return command.kind === "approval"
      ? { action: command.action, args: this.decider.log.argsToRecord(command.args) }
      : { action: CADENCE_RESET, user };
  }
}
