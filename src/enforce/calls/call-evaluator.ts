import type { Data } from "../../base/data.js";
import { isPlainObject } from "../../base/options/plain-data.js";
import { printable } from "../../base/text/escape.js";
import type { FollowLinks } from "../../contract/cel/places.js";
import { argumentsAsMeasures, hasBound } from "../../contract/measures.js";
import type { Approval } from "../../contract/model.js";
import { normalise } from "../../contract/names.js";
import { type ActionType, Policy, type ToolDenial, type Verdict } from "../../contract/policy.js";
import { type GrantScope, scopeFinder } from "../approvals/grants.js";
import type { ViolationCode } from "../errors.js";
import type { Enforceable } from "../loading/loading.js";
import type { Warn } from "../warnings.js";
import {
  allowed,
  type AuditedDecision,
  named,
  pending,
  pendingReason,
  sectionOf,
  tampered,
  undeclared,
  unmeasurable,
  violation,
} from "./decisions.js";
import { MeasureCheck } from "./measure-check.js";
import { snapshot, type Snapshot } from "./snapshot.js";

export interface ActionCall {
  readonly action: string;
  readonly type: ActionType;
  readonly args: unknown;
  readonly measures: Data | ((args: never) => Data) | undefined;
  readonly user?: string;
}

/** What the contract says to a call, before the store is asked. */
export interface CallVerdict {
  readonly action: string;
  /** It is `tool` for a tool that is bound to no action. */
  readonly type: ActionType | "tool";
  /** The arguments that were checked. The action must run with these and no others. */
  readonly args: unknown;
  /** Those that the caller gave beside the arguments. */
  readonly measures?: Data;
  /** A denial, or the decision that stands if the store admits the call. */
  readonly decided: AuditedDecision;
  readonly hold?: Hold;
}

/** Why a call needs an approval. */
export interface Hold {
  readonly scope: GrantScope;
  readonly approvals: readonly Approval[];
  /** Whether the arguments are plain data. If they are not, no approval can be bound to them. */
  readonly copied: boolean;
  /** The decision when there is no approval. */
  readonly pending: (details?: { requestId?: string; remark?: string }) => AuditedDecision;
}

/** Stands for arguments that could not be copied. It is not a map, so no condition waives an approval for it. */
const OPAQUE = Symbol("opaque");

const TOOL_DENIALS: Readonly<Record<ToolDenial["reason"], ViolationCode>> = {
  "malformed-table": "BAD_BINDING",
  "bad-binding": "BAD_BINDING",
  "unknown-tool": "UNKNOWN_TOOL",
  "refused-tool": "REFUSED_TOOL",
  "allow-if": "ARGUMENTS_NOT_ALLOWED",
  unmeasurable: "UNMEASURABLE",
  constraint: "CONSTRAINT_BROKEN",
};

/** The part of a decision that needs no state. It is synchronous, so the arguments cannot change under it. */
export class CallEvaluator {
  readonly policy: Policy;
  readonly scopeOf: (action: unknown) => GrantScope | undefined;
  /** The types of the constraints that limit something. */
  readonly #limited: ReadonlySet<string>;
  readonly #measureCheck: MeasureCheck | undefined;
  #lastHeld: { action: string; approvals: readonly Approval[]; reason: string } | undefined;

  constructor(
    private readonly loaded: Enforceable,
    warn?: Warn,
    followLinks?: FollowLinks,
  ) {
    const { constraints } = loaded.contract;
    this.#limited = new Set(constraints.filter(hasBound).map(({ type }) => type));
    this.#measureCheck = warn && new MeasureCheck(new Set(constraints.map(({ type }) => type)), warn);
    this.policy = new Policy(loaded.contract, loaded.mode, followLinks);
    this.scopeOf = scopeFinder(this.policy, loaded.mode);
  }

  /** The denial that every call gets once the contract's file has changed. */
  tampering(): AuditedDecision | undefined {
    const change = this.loaded.change?.();
    return change === undefined ? undefined : tampered(change);
  }

  evaluate(call: ActionCall): CallVerdict {
    const { action, type, user } = call;
    let given = isPlainObject(call.measures) ? call.measures : undefined;
    const deny = (decided: AuditedDecision) => ({ action, type, args: call.args, measures: given, decided });
    const tampering = this.tampering();
    if (tampering) return deny(tampering);
    const scope = this.scopeOf(action);
    if (!scope) return deny(undeclared(action, type));

    let copy: Snapshot = { copied: true, value: call.args };
    let verdict;
    try {
      const readsArgs =
        typeof call.measures === "function" || this.#namedMeasures(call.args, call.measures).length > 0;
      if (readsArgs || scope.guarded.length > 0) copy = snapshot(call.args);
      if (!copy.copied && typeof call.measures === "function")
        return deny(unmeasurable(action, `its args hold ${copy.flaw}`));
      const args = copy.copied ? copy.value : OPAQUE;
      given = measuresOf(call.measures, args);
      // An amount may well come with a callback or in a class, so what cannot be copied is measured as it is.
      const implied = readsArgs ? this.#namedMeasures(copy.copied ? args : call.args, given) : [];
      const measures = implied.length > 0 ? { ...given, ...Object.fromEntries(implied) } : given;
      verdict = this.policy.decide({ action, type, args, measures, user });
      if (given) this.#measureCheck?.check(action, given);
    } catch (cause) {
      // The cause may quote an argument, so it stays out of the audit log.
      return deny(unmeasurable(action, "its measures threw, or are not a plain object", { cause }));
    }

    if (verdict.decision !== "DENIED")
      return this.#passed({ ...call, measures: given }, copy, scope, verdict);
    if (verdict.reason === "undeclared") return deny(undeclared(action, type));
    const message = `${named(action)} breaks a constraint: ${verdict.message}`;
    return deny(violation("CONSTRAINT_BROKEN", "constraints", message));
  }

  /** Like `evaluate`, but the contract's tool table gives the action, its type and its measures. */
  evaluateTool(tool: string, args: unknown, user: string | undefined): CallVerdict {
    const bound = this.policy.bindingOf(tool);
    const { action = tool, type = "tool" } = bound;
    const deny = (decided: AuditedDecision): CallVerdict => ({ action, type, args, decided });
    const tampering = this.tampering();
    if (tampering) return deny(tampering);
    if ("decision" in bound) return deny(toolDenied(bound));

    const copy = snapshot(args);
    if (!copy.copied && (bound.binding.allowIf || this.loaded.contract.constraints.length > 0)) {
      const message = `this call of ${named(tool)} cannot be checked, as its arguments hold ${copy.flaw}`;
      return deny(violation("ARGUMENTS_NOT_ALLOWED", sectionOf(type), message));
    }
    const verdict = this.policy.decideTool(tool, copy.copied ? copy.value : OPAQUE, user);
    if (verdict.decision === "DENIED") return deny(toolDenied(verdict));
    const scope = this.scopeOf(action);
    if (!scope) return deny(undeclared(action, type));
    return this.#passed({ action, type: bound.type, args }, copy, scope, verdict);
  }

  #namedMeasures(args: unknown, given: Data = {}): [string, unknown][] {
    const isGiven = (type: string) => Object.keys(given).some((name) => normalise(name) === type);
    return argumentsAsMeasures(args, this.#limited, isGiven);
  }

  /** The verdict on a call that the contract allows or holds. */
  #passed(
    call: Omit<ActionCall, "measures"> & Pick<CallVerdict, "measures">,
    copy: Snapshot,
    scope: GrantScope,
    verdict: Exclude<Verdict, { decision: "DENIED" }>,
  ): CallVerdict {
    const { action, type, measures } = call;
    const args = copy.copied ? copy.value : call.args;
    if (verdict.decision === "ALLOWED") {
      const waived = verdict.declarations.some((declaration) => scope.guarded.includes(declaration));
      return { action, type, args, measures, decided: allowed(type, waived ? "waived" : "declared") };
    }
    const { approvals, conditionError } = verdict;
    const unevaluated = conditionError && printable(`its condition cannot be evaluated: ${conditionError}`);
    const flaw = copy.copied
      ? undefined
      : `its args hold ${copy.flaw}, so no condition waives it and no grant binds to them`;
    const hold: Hold = {
      scope,
      approvals,
      copied: copy.copied,
      pending: (details) => {
        const remark = flaw ?? details?.remark ?? unevaluated;
        return pending(this.#pendingReason(action, approvals) + (remark ? `; ${remark}` : ""), {
          action,
          type,
          args,
          approvals: approvals.map(({ action, approver, condition }) => ({ action, approver, condition })),
          contractHash: this.loaded.hash,
          requestId: details?.requestId,
        });
      },
    };
    return { action, type, args, measures, decided: allowed(type, "approved"), hold };
  }

  /** The last reason is kept, because an agent retries a held call and wording it is a good part of the cost. */
  #pendingReason(action: string, approvals: readonly Approval[]): string {
    const last = this.#lastHeld;
    const isSame = last?.action === action && last.approvals.length === approvals.length;
    if (isSame && approvals.every((approval, index) => approval === last.approvals[index]))
      return last.reason;
    this.#lastHeld = { action, approvals, reason: pendingReason(action, approvals) };
    return this.#lastHeld.reason;
  }
}

function toolDenied({ reason, message, type = "permission" }: ToolDenial): AuditedDecision {
  const field = reason === "constraint" || reason === "unmeasurable" ? "constraints" : sectionOf(type);
  return violation(TOOL_DENIALS[reason], field, message);
}

function measuresOf(measures: ActionCall["measures"], args: unknown): Data | undefined {
  if (measures === undefined) return undefined;
  const measured = typeof measures === "function" ? measures(args as never) : measures;
  // A Map or a promise has no keys, so it would look like a call with no measures.
  if (!isPlainObject(measured)) throw new TypeError("measures must be a plain object");
  return measured;
}
