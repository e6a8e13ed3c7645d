import { type Data, isMap } from "../base/data.js";
import { memoized } from "../base/memo.js";
import { quote } from "../base/text/escape.js";
import type { FollowLinks } from "./cel/places.js";
import { compileCondition, type Waiver } from "./condition.js";
import { Coverage } from "./coverage.js";
import { groupByKeys } from "../base/group.js";
import type { Approval, Constraint, Contract, Declaration } from "./model.js";
import { normalise } from "./names.js";
import {
  type BoundTool,
  type DeclaredAction,
  denialOf,
  ToolBindings,
  type ToolDenial,
} from "./table/bindings.js";

export type { BoundTool, ToolDenial };

/**
 * Which section of the contract declares an action. `read` is another word for `permission`.
 *
 * @example
 * const type: ActionType = changesThings ? "side_effect" : "permission";
 */
export type ActionType = "permission" | "read" | "side_effect";

export interface Request {
  readonly action: string;
  readonly type: ActionType;
  /** What approval conditions are evaluated over. */
  readonly args?: unknown;
  /** What constraints bind, by their `type`. */
  readonly measures?: Data;
  /** What `user()` gives. */
  readonly user?: string;
}

/** What a contract answers before any state is consulted: grants and guardrails are the enforcer's. */
export type Verdict =
  | { readonly decision: "DENIED"; readonly reason: "undeclared" }
  | {
      readonly decision: "DENIED";
      readonly reason: "constraint";
      readonly constraint: Constraint;
      readonly message: string;
    }
  | {
      readonly decision: "PENDING";
      readonly declarations: readonly Declaration[];
      /** The approvals that this call needs; none when only draft mode holds it. */
      readonly approvals: readonly Approval[];
      /** Why a condition could not be evaluated over the arguments, if the request has any. */
      readonly conditionError?: string;
    }
  | { readonly decision: "ALLOWED"; readonly declarations: readonly Declaration[] };

/** What a contract answers to a call of a tool, with the request that the table makes of that call. */
export type ToolVerdict =
  | ToolDenial
  | (Exclude<Verdict, { decision: "DENIED" }> &
      Pick<BoundTool, "action" | "type"> & { readonly measures: Data });

type Rules = Pick<Contract, "permissions" | "sideEffects" | "approvals" | "constraints"> &
  Partial<Pick<Contract, "table">>;

/** A contract, indexed to answer requests. The diff, the rules and the enforcer all ask this one. */
export class Policy {
  readonly #draft: boolean;
  readonly #permissions: ReadonlyMap<string, Declaration[]>;
  readonly #sideEffects: ReadonlyMap<string, Declaration[]>;
  readonly #constraints: ReadonlyMap<string, Constraint[]>;
  readonly #coverage: Coverage;
  readonly #tools: ToolBindings;
  readonly #approvals = new WeakMap<readonly Declaration[], Approval[]>();
  readonly #waiverOf: (condition: string) => Waiver | undefined;

  /** In draft mode an irreversible action needs approval, whatever the contract declares. */
  constructor(contract: Rules, mode: "full" | "draft" = "full", followLinks?: FollowLinks) {
    const spellings = ({ name, shortName }: Declaration) => new Set([name, shortName ?? name]);
    this.#draft = mode === "draft";
    this.#permissions = groupByKeys(contract.permissions.declared, spellings);
    this.#sideEffects = groupByKeys(contract.sideEffects.declared, spellings);
    this.#constraints = groupByKeys(contract.constraints, ({ type }) => [type]);
    this.#coverage = new Coverage(contract.approvals);
    this.#tools = new ToolBindings(contract, (action) => this.actionNamed(action), followLinks);
    this.#waiverOf = memoized((condition) => compileCondition(condition, followLinks));
  }

  /** The declarations that a request may mean. It is typed loosely because JavaScript callers are. */
  declarationsOf(action: unknown, type: unknown): readonly Declaration[] {
    if (typeof action !== "string") return [];
    if (type === "side_effect") return this.#sideEffects.get(normalise(action)) ?? [];
    return type === "permission" || type === "read" ? (this.#permissions.get(normalise(action)) ?? []) : [];
  }

  /** What a name in the tool table stands for, if it is declared. */
  actionNamed(action: string): DeclaredAction | undefined {
    const type = this.declarationsOf(action, "side_effect").length > 0 ? "side_effect" : "permission";
    const declarations = this.declarationsOf(action, type);
    return declarations.length > 0 ? { type, declarations } : undefined;
  }

  /** The required approvals on those declarations, whatever their conditions. */
  approvalsOf(declarations: readonly Declaration[]): Approval[] {
    let known = this.#approvals.get(declarations);
    if (!known) this.#approvals.set(declarations, (known = this.#coverage.approvalsOf(declarations)));
    return known;
  }

  /** When a request fits several declarations, the strictest answer stands. */
  decide({ action, type, args, measures, user }: Request): Verdict {
    const declarations = this.declarationsOf(action, type);
    if (declarations.length === 0) return { decision: "DENIED", reason: "undeclared" };

    for (const [measure, value] of isMap(measures) ? Object.entries(measures) : []) {
      for (const constraint of this.#constraints.get(normalise(measure)) ?? []) {
        const complaint = breach(constraint, value);
        if (!complaint) continue;
        const message = `the measure ${quote(constraint.type)} ${complaint}`;
        return { decision: "DENIED", reason: "constraint", constraint, message };
      }
    }

    let conditionError: string | undefined;
    const onError = args === undefined ? undefined : (error: string) => (conditionError ??= error);
    const approvals = this.approvalsOf(declarations).filter(
      ({ condition }) => condition === undefined || !this.#waiverOf(condition)?.(args ?? {}, user, onError),
    );
    const held =
      approvals.length > 0 || (this.#draft && declarations.some(({ irreversible }) => irreversible));
    return held
      ? { decision: "PENDING", declarations, approvals, conditionError }
      : { decision: "ALLOWED", declarations };
  }

  /** What the table binds a tool to, or why it admits no call of that tool. */
  bindingOf(tool: unknown): BoundTool | ToolDenial {
    return this.#tools.find(tool);
  }

  /** Takes a call through the tool's row of the table, and then decides it as any other request. */
  decideTool(tool: unknown, args: unknown, user?: string): ToolVerdict {
    const bound = this.#tools.find(tool);
    if ("decision" in bound) return bound;
    const admitted = this.#tools.admit(bound, args ?? {}, user);
    if ("decision" in admitted) return admitted;

    const { action, type } = bound;
    const { measures } = admitted;
    const verdict = this.decide({ action, type, args, measures, user });
    // A spread here would triple the cost of the whole decision.
    if (verdict.decision !== "DENIED") return Object.assign(verdict, { action, type, measures });
    const why = verdict.reason === "constraint" ? verdict.message : "its action is not declared";
    return denialOf(bound, "constraint", `breaks a constraint: ${why}`);
  }
}

/** Leaves the value out of its answer, which ends up in logs. */
function breach({ minimum, maximum, allowed }: Constraint, value: unknown): string | undefined {
  if (allowed && !(typeof value === "string" && allowed.includes(normalise(value)))) {
    return "is not one of the allowed values";
  }
  if (minimum === undefined && maximum === undefined) return undefined;
  if (typeof value !== "number" || !Number.isFinite(value)) return "is not a finite number";
  // Negated, so that a limit of NaN admits nothing.
  if (maximum !== undefined && !(value <= maximum)) return `is above the maximum of ${maximum}`;
  if (minimum !== undefined && !(value >= minimum)) return `is below the minimum of ${minimum}`;
  return undefined;
}
