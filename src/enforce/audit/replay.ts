import type { ActionType } from "../../contract/policy.js";
import { compileCondition } from "../../contract/condition.js";
import type { Approval } from "../../contract/model.js";
import { labelOf, WAIVED } from "./audit.js";
import { CallEvaluator } from "../calls/call-evaluator.js";
import type { Enforceable } from "../loading/loading.js";
import { named, undeclaredMessage } from "../calls/decisions.js";
import type { LoggedEntry, ReplayFinding, ReplaySettings } from "./logged-entry.js";
import { type GatewayObjection, isBeyondContract, loggedObjection, Rehearsal } from "./rehearsal.js";
import { ReplayState } from "./replay-state.js";
import { type Fate, ToolCounts } from "./tool-counts.js";
import type { TraceEntry } from "./trace.js";

/** Replays a log, entry by entry, against a contract. An attempt that was stopped at the time is no finding. */
export class Replay {
  readonly counts = new ToolCounts();
  /** Whether some call was only observed, or has its arguments. The counts of any other log say nothing new. */
  isRehearsal = false;
  readonly #evaluator: CallEvaluator;
  readonly #state: ReplayState;
  readonly #rehearsal: Rehearsal;
  readonly #waivable: ReadonlySet<Approval>;
  #previousHash: string;

  constructor(
    private readonly loaded: Enforceable,
    settings: ReplaySettings,
    gatewayObjection?: GatewayObjection,
  ) {
    const { contract, hash } = loaded;
    this.#evaluator = new CallEvaluator({ ...loaded, change: undefined });
    this.#state = new ReplayState(loaded, settings);
    this.#rehearsal = new Rehearsal(this.#evaluator, this.#state, gatewayObjection);
    this.#waivable = new Set(
      contract.approvals.filter(({ condition }) => condition && compileCondition(condition)),
    );
    this.#previousHash = hash;
  }

  async next(entry: LoggedEntry): Promise<ReplayFinding[]> {
    const findings = [this.#checkHash(entry)];
    if (entry.action_type === "approval")
      await this.#state.takeApproval(entry, this.#evaluator.scopeOf(entry.action_name));
    else {
      if (entry.action_type !== "invocation") findings.push(...(await this.#checkCall(entry)));
      findings.push(await this.#state.checkCadence(entry));
    }
    return findings.filter((finding) => finding !== undefined);
  }

  async #checkCall(entry: LoggedEntry): Promise<ReplayFinding[]> {
    const isAllowed = entry.result === "allowed";
    // The enforcer saw what a log does not hold, such as links on its disk and other processes' calls.
    const isFinal = !isAllowed && (this.#isOurs(entry) || isBeyondContract(entry));
    const rehearsed = isFinal ? undefined : await this.#rehearsal.objectionsTo(entry);
    let objections: ReplayFinding[] = [];
    if (rehearsed) objections = rehearsed;
    else if (isAllowed) objections = await this.#audit(entry);
    else {
      await this.#state.countStopped(entry);
      if (isFinal) objections = [loggedObjection(entry)];
    }

    const isKnown = rehearsed !== undefined || isFinal || objections.length > 0 || this.#isOurs(entry);
    this.counts.add(entry.tool ?? entry.action_name, isKnown ? fateOf(objections) : "undecided");
    this.isRehearsal ||= entry.observed === true || entry.args !== undefined;
    return isAllowed || entry.observed ? objections : [];
  }

  #isOurs(entry: TraceEntry): boolean {
    return entry.hash_of_contract.toLowerCase() === this.loaded.hash;
  }

  /** All that is wrong with a call that ran, and whose arguments are not known. */
  async #audit(entry: LoggedEntry): Promise<ReplayFinding[]> {
    const findings = [
      await this.#checkAuthority(entry),
      await this.#state.checkBudget(entry, "ran"),
      await this.#state.checkRate(entry, "ran"),
    ];
    return findings.filter((finding) => finding !== undefined);
  }

  /** Once for each run of entries, since a trace of the wrong contract is wrong on every line. */
  #checkHash(entry: TraceEntry): ReplayFinding | undefined {
    const [hash, previous] = [entry.hash_of_contract.toLowerCase(), this.#previousHash];
    this.#previousHash = hash;
    if (hash === this.loaded.hash || hash === previous) return undefined;
    const [theirs, ours] = [hash.slice(0, 12), this.loaded.hash.slice(0, 12)];
    const message = `from here the trace has another contract's hash: ${theirs}, not ${ours}`;
    return { rule: "other-contract", message };
  }

  async #checkAuthority(entry: LoggedEntry): Promise<ReplayFinding | undefined> {
    const { action_name: action, action_type: type } = entry;
    const verdict = this.#evaluator.policy.decide({ action, type: type as ActionType });
    const scope = this.#evaluator.scopeOf(action);
    if (!scope || verdict.decision === "DENIED") {
      return { rule: "undeclared-action", message: undeclaredMessage(action, type) };
    }
    if (entry.tool !== undefined && !this.#isBound(entry.tool, action)) {
      const message = `the contract does not bind the tool ${named(entry.tool)} to ${named(action)}`;
      return { rule: "undeclared-action", message };
    }
    if (verdict.decision === "ALLOWED") return undefined;

    // A trace holds no args, so the enforcer's word is taken for a condition that could have been false.
    const heldAsDraft =
      this.loaded.mode === "draft" && verdict.declarations.some(({ irreversible }) => irreversible);
    const waivable = !heldAsDraft && verdict.approvals.every((approval) => this.#waivable.has(approval));
    if (waivable && entry.reason === WAIVED) return undefined;
    return this.#state.checkGrant(entry, scope);
  }

  #isBound(tool: string, action: string): boolean {
    const bound = this.#evaluator.policy.bindingOf(tool);
    return !("decision" in bound) && labelOf(bound.action) === action;
  }
}

function fateOf([first]: readonly ReplayFinding[]): Fate {
  return first === undefined ? "allowed" : first.rule === "missing-approval" ? "held" : "denied";
}
