import type { Approvers } from "../approvals/approvers.js";
import { type AuditedCall, AuditLog, type LoggedDecision } from "../audit/audit-log.js";
import type { Enforceable } from "../loading/loading.js";
import type { EnforcerSettings } from "../options.js";
import { RequestQueue } from "../requests/request-queue.js";
import { CallEvaluator, type CallVerdict } from "./call-evaluator.js";
import { type AuditedDecision, OBSERVED, throwUnlessAllowed } from "./decisions.js";
import { type Attempt, EnforcerState } from "./enforcer-state.js";
import { followLinks } from "./links.js";

/** Which tool a call came through, and for whom. */
export type Caller = Pick<AuditedCall, "tool" | "user">;

const INVOCATION = { action: "(invocation)", type: "invocation", declared: false };

/** The one path that every call takes: it is counted, admitted by the store, and logged. */
export class Decider {
  readonly evaluator: CallEvaluator;
  readonly state: EnforcerState;
  readonly log: AuditLog;
  /** Absent when the store keeps no requests. */
  readonly requests: RequestQueue | undefined;

  constructor(
    readonly loaded: Enforceable,
    readonly settings: EnforcerSettings,
    readonly approvers: Approvers | undefined,
  ) {
    this.evaluator = new CallEvaluator(loaded, settings.warn, followLinks);
    this.state = new EnforcerState(loaded, settings);
    this.log = new AuditLog(loaded, settings);
    this.requests = settings.store.requests && new RequestQueue(settings.store.requests, settings.now);
  }

  /** A held call needs a grant, unless `admitHeld` gives it another way through. */
  async decide(
    verdict: CallVerdict,
    { tool, user }: Caller = {},
    admitHeld?: (attempt: Attempt) => Promise<AuditedDecision>,
  ): Promise<LoggedDecision> {
    const { action, type, hold } = verdict;
    const declared = this.#isDeclared(verdict);
    // A call with no arguments must not look like one whose arguments were not logged.
    const [args, measures] = [verdict.args ?? {}, verdict.measures].map((part) =>
      this.log.argsToRecord(part),
    );
    const call = { action, type, declared, args, measures, tool, user };
    const attempt = await this.state.countCall(this.settings.now(), user, !verdict.decided.error && !hold);

    let { decided } = verdict;
    if (admitHeld) decided = await admitHeld(attempt);
    else if (!decided.error && (hold || this.state.mayRefuse(attempt, type === "side_effect"))) {
      const grants =
        hold && this.state.grantsFor(hold, verdict.args, this.approvers?.grantorsOf(hold.approvals));
      const refusal = await this.state.admit(action, attempt, type === "side_effect", grants);
      decided = (refusal === "ungranted" ? hold?.pending() : refusal) ?? decided;
    }
    return this.#record(call, decided, attempt);
  }

  /** Throws unless a counted `invoke` may run. */
  async admitInvocation(attempt: Attempt): Promise<void> {
    const refusal = await this.state.admit(INVOCATION.action, attempt, false);
    if (!refusal) return;
    const { decided } = await this.#record({ ...INVOCATION, user: attempt.user }, refusal, attempt);
    throwUnlessAllowed(decided);
  }

  /** Logs a grant, a reset or an event of an approval request. None of these counts as a call. */
  async logApproval(
    about: Pick<AuditedCall, "action" | "args"> & Caller,
    decided: AuditedDecision,
    attempt = this.state.uncounted(),
  ): Promise<AuditedDecision> {
    const declared = this.evaluator.scopeOf(about.action) !== undefined;
    return (await this.log.record({ ...about, type: "approval", declared }, decided, attempt)).decided;
  }

  /** Observing differs from enforcing only here, after the decision is made and logged. */
  #record(call: AuditedCall, decided: AuditedDecision, attempt: Attempt) {
    const logged = this.log.record(call, decided, attempt);
    if (!this.settings.observe) return logged;
    return Promise.resolve(logged).then(({ recordOutcome }) => ({ decided: OBSERVED, recordOutcome }));
  }

  /** Most decisions already say, and so skip the lookup. */
  #isDeclared({ action, type, decided: { error } }: CallVerdict): boolean {
    if (!error) return true;
    return (
      error.code !== "UNDECLARED_ACTION" && this.evaluator.policy.declarationsOf(action, type).length > 0
    );
  }
}
