import { isPlainObject } from "../../base/options/plain-data.js";
import { type ActionType, Policy } from "../../contract/policy.js";
import type { Approval } from "../../contract/model.js";
import type { Data } from "../../base/data.js";
import { ANY_ARGS, bindingOf, type GrantScope, scopeFinder } from "../approvals/grants.js";
import type { Enforceable } from "../loading/loading.js";
import {
  allowed,
  named,
  pending,
  type AuditedDecision,
  tampered,
  undeclared,
  unmeasurable,
  violation,
} from "./decisions.js";
import { snapshot, type Snapshot } from "./snapshot.js";

export interface Call {
  readonly action: string;
  readonly type: ActionType;
  readonly args: unknown;
  readonly measures: Data | ((args: never) => Data) | undefined;
}

/** What the contract says to a call, before the store is asked. */
export interface CallVerdict {
  /** A denial, or the decision that stands if the store admits the call. */
  readonly decided: AuditedDecision;
  /** The arguments that were checked, and so the only ones to act on. */
  readonly args: unknown;
  readonly hold?: Hold;
}

/** Why a call needs a grant, and which would do. */
export interface Hold {
  readonly scope: GrantScope;
  readonly approvals: readonly Approval[];
  /** The narrowest first, so that it is the one used up. */
  readonly bindings: readonly string[];
  /** The answer without a grant. */
  readonly pending: () => AuditedDecision;
}

/** Stands for arguments that could not be copied. No condition waives an approval for what is not a map. */
const OPAQUE = Symbol("opaque");

/** The part of a decision that needs no state. It never waits, so nothing can change while it looks. */
export class CallEvaluator {
  readonly policy: Policy;
  readonly scopeOf: (action: unknown) => GrantScope | undefined;

  constructor(private readonly loaded: Enforceable) {
    this.policy = new Policy(loaded.contract, loaded.mode);
    this.scopeOf = scopeFinder(this.policy, loaded.mode);
  }

  tampering(): AuditedDecision | undefined {
    const change = this.loaded.change?.();
    return change === undefined ? undefined : tampered(change);
  }

  evaluate(call: Call): CallVerdict {
    const { action, type } = call;
    const deny = (decided: AuditedDecision) => ({ decided, args: call.args });
    const tampering = this.tampering();
    if (tampering) return deny(tampering);
    const scope = this.scopeOf(action);
    if (!scope) return deny(undeclared(action, type));

    const { guarded } = scope;
    const argsMatter = guarded.length > 0 || typeof call.measures === "function";
    const copy: Snapshot = argsMatter ? snapshot(call.args) : { copied: true, value: call.args };
    const args = copy.copied ? copy.value : call.args;
    if (!copy.copied && typeof call.measures === "function") {
      return deny(unmeasurable(action, `its args hold ${copy.flaw}`));
    }
    let verdict;
    try {
      const measures = measuresOf(call.measures, args);
      verdict = this.policy.decide({ action, type, args: copy.copied ? args : OPAQUE, measures });
    } catch (cause) {
      // The cause may quote an argument, so it stays out of the audit log.
      return deny(unmeasurable(action, "its measures threw, or are not a plain object", { cause }));
    }

    if (verdict.decision === "DENIED") {
      if (verdict.reason === "undeclared") return deny(undeclared(action, type));
      return deny(violation("constraints", `${named(action)} breaks a constraint: ${verdict.message}`));
    }
    if (verdict.decision === "ALLOWED") {
      const waived = verdict.declarations.some((declaration) => guarded.includes(declaration));
      return { decided: allowed(type, waived ? "waived" : "declared"), args };
    }
    const { approvals } = verdict;
    const held = { action, type, args, contractHash: this.loaded.hash };
    const hold = {
      scope,
      approvals,
      bindings: copy.copied ? [bindingOf(args), ANY_ARGS] : [ANY_ARGS],
      pending: () => pending(held, approvals, copy.copied ? undefined : copy.flaw),
    };
    return { decided: allowed(type, "approved"), args, hold };
  }
}

function measuresOf(measures: Call["measures"], args: unknown): Data | undefined {
  if (measures === undefined) return undefined;
  const measured = typeof measures === "function" ? measures(args as never) : measures;
  // A Map or a promise would pass for no measures at all.
  if (!isPlainObject(measured)) throw new TypeError("measures must be a plain object");
  return measured;
}
