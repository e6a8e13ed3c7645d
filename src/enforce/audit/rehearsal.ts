import { type Data, isMap } from "../../base/data.js";
import type { ActionType } from "../../contract/policy.js";
import type { CallEvaluator, CallVerdict } from "../calls/call-evaluator.js";
import { refusedTool } from "../calls/decisions.js";
import type { LoggedEntry, ReplayFinding } from "./logged-entry.js";
import type { ReplayState } from "./replay-state.js";

/** Why the gateway would refuse a call under this contract, beyond what the enforcer says. */
export type GatewayObjection = (tool: string, args: Data) => string | undefined;

/** Decides logged calls again, to show what a contract would do with them. */
export class Rehearsal {
  constructor(
    private readonly evaluator: CallEvaluator,
    private readonly state: ReplayState,
    private readonly gatewayObjection?: GatewayObjection,
  ) {}

  /** Gives nothing unless the log has all that the call was given. */
  async objectionsTo(entry: LoggedEntry): Promise<ReplayFinding[] | undefined> {
    const verdict = this.#decideAgain(entry);
    return verdict && (await this.#firstObjection(entry, verdict));
  }

  #decideAgain(entry: LoggedEntry): CallVerdict | undefined {
    const { tool, action_name: action, args, measures = {}, user } = entry;
    if (entry.inexact || !isMap(args) || !isMap(measures)) return undefined;
    if (tool === undefined)
      return this.evaluator.evaluate({
        action,
        type: entry.action_type as ActionType,
        args,
        measures,
        user,
      });
    const verdict = this.evaluator.evaluateTool(tool, args, user);
    const objection = entry.server === undefined ? undefined : this.gatewayObjection?.(tool, args);
    return objection === undefined
      ? verdict
      : { ...verdict, decided: refusedTool(tool, verdict.type, objection) };
  }

  /** The first thing that would stop a call, in the enforcer's order. A call that is stopped uses nothing up. */
  async #firstObjection(
    logged: LoggedEntry,
    { action, type, decided, hold }: CallVerdict,
  ): Promise<ReplayFinding[]> {
    const entry = { ...logged, action_name: action, action_type: type };
    const tooFast = await this.state.checkRate(entry, "rehearsed");
    if (decided.error) return [{ rule: ruleOfDenial(decided.error.code), message: decided.reason }];
    const objection =
      (hold && (await this.state.checkGrant(entry, hold.scope))) ??
      tooFast ??
      (await this.state.checkBudget(entry, "rehearsed"));
    return objection ? [objection] : [];
  }
}

/** Whether a denial rests on the gateway's pin, the caller's measures or the cadence, whatever the contract is. */
export function isBeyondContract({ code, action_type, tool }: LoggedEntry): boolean {
  if (code === "REFUSED_TOOL") return action_type !== "tool";
  return code === "UNMEASURABLE" ? tool === undefined : code === "OVER_CADENCE";
}

const RULES_BY_CODE = new Map<string, ReplayFinding["rule"]>([
  ["UNDECLARED_ACTION", "undeclared-action"],
  ["UNKNOWN_TOOL", "undeclared-action"],
  ["OVER_RATE_LIMIT", "over-rate-limit"],
  ["OVER_BUDGET", "over-budget"],
]);

const ruleOfDenial = (code: string) => RULES_BY_CODE.get(code) ?? "denied-call";

export function loggedObjection({ result, code = "", reason }: LoggedEntry): ReplayFinding {
  return { rule: result === "pending_approval" ? "missing-approval" : ruleOfDenial(code), message: reason };
}
