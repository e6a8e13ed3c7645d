import type { Outage } from "../../base/options/handlers.js";
import { digest } from "../../store/format.js";
import type { Count, Demand, Limit } from "../../store/store.js";
import { Cadence, downgradeMessage, type Invocation } from "./cadence.js";
import type { GrantScope } from "../approvals/grants.js";
import type { Hold } from "./call-evaluator.js";
import { excess, type Limits, limitsOf } from "./limits.js";
import type { Enforceable } from "../loading/loading.js";
import type { EnforcerSettings } from "../options.js";
import { overGuardrail, type AuditedDecision, storeFailed } from "./decisions.js";
import { outageWarner } from "../warnings.js";

/** What counting one attempt showed. */
export interface Attempt {
  readonly now: number;
  readonly invocation: Invocation | undefined;
  /** Each is absent when the store could not say. */
  cadence?: Count;
  rate?: Count;
  failure?: { readonly cause: unknown };
}

/** The grants that would let a held call through. */
export interface NeededGrants {
  readonly hold: Hold;
  /** Someone in each list must have granted it. */
  readonly grantors: readonly (readonly string[])[];
}

const isOver = (count?: Count) => count !== undefined && count !== "within";

/** Everything that an enforcer keeps in its store, and what it does when the store fails. */
export class EnforcerState {
  readonly cadence: Cadence | undefined;
  readonly #limits: Limits;
  readonly #failClosed: boolean;
  readonly #grantPrefix: string;
  readonly #outage: Outage;

  constructor(
    { contract, hash }: Enforceable,
    private readonly settings: EnforcerSettings,
  ) {
    const { store, stateKey, cadence, warn } = settings;
    // Counts belong to the agent, so that an edit does not reset them. Grants belong to these exact bytes.
    const owner = digest(stateKey ?? (contract.name?.trim() || hash));
    this.#grantPrefix = digest(owner, hash);
    this.#limits = limitsOf(contract, owner, cadence);
    this.#failClosed = contract.guardrails.failClosed;
    const effect = this.#failClosed ? "calls are denied" : "limits are not enforced (fail_closed is false)";
    this.#outage = outageWarner("STORE_UNAVAILABLE", `the store failed, so ${effect}`, warn);
    this.cadence = this.#limits.cadence && new Cadence(this.#limits.cadence, store, warn);
  }

  countCall(now: number): Promise<Attempt> {
    return this.#count(now, this.cadence?.current(now), this.#limits.rate);
  }

  countInvocation(now: number): Promise<Attempt> {
    return this.#count(now, undefined, undefined);
  }

  grant(scope: GrantScope, binding: string, grantor: string, expiresAt: number, now: number): Promise<void> {
    return this.settings.store.grant(this.#grantKey(scope, binding, grantor), expiresAt, now);
  }

  /** Takes the grants and the place in the budget that a call needs, or nothing, and says what stops it. */
  async admit(
    action: string,
    attempt: Attempt,
    sideEffect: boolean,
    need?: NeededGrants,
  ): Promise<AuditedDecision | undefined> {
    // Asking a failed store again would only double the wait.
    if (attempt.failure && this.#failClosed) return storeFailed(action, attempt.failure.cause);
    const budget = sideEffect ? this.#limits.budget : undefined;
    const refusal = this.#paceRefusal(action, attempt);
    if (!need && (refusal || !budget)) return refusal;

    const demand = { grants: need ? this.#grantKeys(need) : [], budget, dryRun: refusal !== undefined };
    try {
      const outcome = await this.settings.store.admit(demand, attempt.now);
      if (!attempt.failure) this.#outage.end();
      if (need && outcome === "ungranted") return need.hold.pending();
      if (refusal || !budget || outcome === "admitted") return refusal;
      return overGuardrail("budgets", action, excess(budget, "side effect"));
    } catch (cause) {
      this.#outage.begin(cause);
      // `fail_closed: false` lifts limits, never an approval.
      return need || this.#failClosed ? storeFailed(action, cause) : undefined;
    }
  }

  async #count(now: number, invocation: Invocation | undefined, rate: Limit | undefined): Promise<Attempt> {
    const cadence = invocation ? undefined : this.cadence;
    const attempt: Attempt = { now, invocation, cadence: this.cadence ? invocation?.count : "within" };
    try {
      if (cadence) attempt.cadence = await cadence.count(now);
      if (rate) attempt.rate = await this.settings.store.count(rate, now);
      if (cadence || rate) this.#outage.end();
    } catch (cause) {
      attempt.failure = { cause };
      this.#outage.begin(cause);
    }
    return attempt;
  }

  #paceRefusal(action: string, attempt: Attempt): AuditedDecision | undefined {
    const { rate, cadence } = this.#limits;
    if (rate && isOver(attempt.rate)) return overGuardrail("rate_limit", action, excess(rate, "call"));
    if (cadence && this.settings.cadence.deny && isOver(attempt.cadence)) {
      return overGuardrail("cadence", action, downgradeMessage(cadence));
    }
    return undefined;
  }

  #grantKeys({ hold: { scope, bindings }, grantors }: NeededGrants): Demand["grants"] {
    return grantors.map((anyOf) => {
      const keys = [];
      for (const binding of bindings)
        for (const grantor of anyOf) keys.push(this.#grantKey(scope, binding, grantor));
      return keys;
    });
  }

  #grantKey(scope: GrantScope, binding: string, grantor: string): string {
    return `${this.#grantPrefix}:${scope.id}:${binding}:${grantor}`;
  }
}
