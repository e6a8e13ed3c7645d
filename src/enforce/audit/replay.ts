import TinyQueue from "tinyqueue";
import { type Data, isMap } from "../../base/data.js";
import type { ActionType } from "../../contract/policy.js";
import { compileCondition } from "../../contract/condition.js";
import type { Approval } from "../../contract/model.js";
import { createMemoryStore, earliestFirst } from "../../store/memory.js";
import type { Limit } from "../../store/store.js";
import { type AuditEntry, CADENCE_RESET, INVOCATION_NODE, labelOf, WAIVED } from "./audit.js";
import { DEFAULT_GRANT_TTL_MS, type GrantScope } from "../approvals/grants.js";
import { downgradeMessage } from "../calls/cadence.js";
import { CallEvaluator, type CallVerdict } from "../calls/call-evaluator.js";
import { DEFAULT_CADENCE, excess, type Limits, limitsOf } from "../calls/limits.js";
import type { Enforceable } from "../loading/loading.js";
import { named, refusedTool, undeclaredMessage } from "../calls/decisions.js";
import { type Fate, ToolCounts } from "./tool-counts.js";
import type { TraceEntry } from "./trace.js";

/** An entry of a trace, or of an audit file, which also says whose call it was. */
export type LoggedEntry = TraceEntry &
  ReplaySettings &
  Pick<AuditEntry, "time" | "stateKey" | "user" | "tool" | "requestId" | "cadenceOff"> &
  Pick<AuditEntry, "server" | "observed" | "code" | "args" | "measures"> & { readonly inexact?: boolean };

/** The enforcer's options. Those given to the replay override those that an entry records. */
type ReplaySettings = Pick<AuditEntry, "grantTtlMs" | "maxInvocations" | "windowMs">;

export interface ReplayFinding {
  readonly rule:
    | "other-contract"
    | "undeclared-action"
    | "denied-call"
    | "missing-approval"
    | "over-rate-limit"
    | "over-budget"
    | "lifecycle-downgrade";
  readonly message: string;
}

/** Replays a log, entry by entry, against a contract. An attempt that was stopped at the time is no finding. */
export class Replay {
  readonly counts = new ToolCounts();
  /** Whether some call was only observed, or has its arguments. The counts of any other log say nothing new. */
  isRehearsal = false;
  readonly #store = createMemoryStore();
  readonly #evaluator: CallEvaluator;
  readonly #limits: Limits;
  readonly #waivable: ReadonlySet<Approval>;
  /** The `invoke`s of the last window, and when each was first seen. */
  readonly #invocations = new Set<string>();
  readonly #starts = new TinyQueue<{ at: number; id: string }>([], earliestFirst);
  /** Stopped attempts that the rate limit has yet to count. */
  readonly #uncounted = new TinyQueue<{ at: number; rate: Limit }>([], earliestFirst);
  #previousHash: string;

  constructor(
    private readonly loaded: Enforceable,
    private readonly settings: ReplaySettings,
    /** Why the gateway would refuse a call under this contract, beyond what the enforcer says. */
    private readonly gatewayObjection?: (tool: string, args: Data) => string | undefined,
  ) {
    const { contract, hash } = loaded;
    this.#evaluator = new CallEvaluator({ ...loaded, change: undefined });
    this.#limits = limitsOf(contract, hash, DEFAULT_CADENCE);
    this.#waivable = new Set(
      contract.approvals.filter(({ condition }) => condition && compileCondition(condition)),
    );
    this.#previousHash = hash;
  }

  async next(entry: LoggedEntry): Promise<ReplayFinding[]> {
    const findings = [this.#checkHash(entry)];
    if (entry.action_type === "approval") await this.#takeApproval(entry);
    else {
      if (entry.action_type !== "invocation") findings.push(...(await this.#checkCall(entry)));
      findings.push(await this.#checkCadence(entry));
    }
    return findings.filter((finding) => finding !== undefined);
  }

  async #checkCall(entry: LoggedEntry): Promise<ReplayFinding[]> {
    const isAllowed = entry.result === "allowed";
    const isFinal = !isAllowed && this.#standsAsLogged(entry);
    const verdict = isFinal ? undefined : this.#decideAgain(entry);
    let objections: ReplayFinding[] = [];
    if (verdict) objections = await this.#rehearse(entry, verdict);
    else if (isAllowed) objections = await this.#audit(entry);
    else {
      await this.#countStopped(entry);
      if (isFinal) objections = [loggedObjection(entry)];
    }

    const isKnown = verdict !== undefined || isFinal || objections.length > 0 || this.#isOurs(entry);
    this.counts.add(entry.tool ?? entry.action_name, isKnown ? fateOf(objections) : "undecided");
    this.isRehearsal ||= entry.observed === true || entry.args !== undefined;
    return isAllowed || entry.observed ? objections : [];
  }

  #isOurs(entry: TraceEntry): boolean {
    return entry.hash_of_contract.toLowerCase() === this.loaded.hash;
  }

  /** The enforcer saw what a log does not hold: links on its disk, other processes' calls, its options and its pin. */
  #standsAsLogged(entry: LoggedEntry): boolean {
    const isGateways = entry.code === "REFUSED_TOOL" && entry.action_type !== "tool";
    const isCallers = entry.code === "UNMEASURABLE" && entry.tool === undefined;
    return this.#isOurs(entry) || isGateways || isCallers || entry.code === "OVER_CADENCE";
  }

  /** What the contract says to a call, if the log has all that it was given. */
  #decideAgain(entry: LoggedEntry): CallVerdict | undefined {
    const { tool, action_name: action, args, measures = {}, user } = entry;
    if (entry.inexact || !isMap(args) || !isMap(measures)) return undefined;
    if (tool === undefined)
      return this.#evaluator.evaluate({
        action,
        type: entry.action_type as ActionType,
        args,
        measures,
        user,
      });
    const verdict = this.#evaluator.evaluateTool(tool, args, user);
    const objection = entry.server === undefined ? undefined : this.gatewayObjection?.(tool, args);
    return objection === undefined
      ? verdict
      : { ...verdict, decided: refusedTool(tool, verdict.type, objection) };
  }

  /** The first thing that would stop a call, in the enforcer's order. A call that is stopped uses nothing up. */
  async #rehearse(
    logged: LoggedEntry,
    { action, type, decided, hold }: CallVerdict,
  ): Promise<ReplayFinding[]> {
    const entry = { ...logged, action_name: action, action_type: type };
    const tooFast = await this.#checkRate(entry, "rehearsed");
    if (decided.error) return [{ rule: ruleOfDenial(decided.error.code), message: decided.reason }];
    const objection =
      (hold && (await this.#checkGrant(entry, hold.scope))) ??
      tooFast ??
      (await this.#checkBudget(entry, "rehearsed"));
    return objection ? [objection] : [];
  }

  /** All that is wrong with a call that ran, and whose arguments are not known. */
  async #audit(entry: LoggedEntry): Promise<ReplayFinding[]> {
    const findings = [
      await this.#checkAuthority(entry),
      await this.#checkBudget(entry, "ran"),
      await this.#checkRate(entry, "ran"),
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

  async #takeApproval(entry: LoggedEntry): Promise<void> {
    const { action_name, result, time } = entry;
    if (result !== "allowed") return;
    const scope = this.#evaluator.scopeOf(action_name);
    const cadence = this.#cadenceOf(entry);
    const ttlMs = this.settings.grantTtlMs ?? entry.grantTtlMs ?? DEFAULT_GRANT_TTL_MS;
    if (scope) await this.#store.grant(grantKey(scope.id, entry), time + ttlMs, time);
    else if (cadence && action_name === CADENCE_RESET) await this.#store.reset(cadence.key);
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
    return this.#checkGrant(entry, scope);
  }

  async #checkGrant(entry: LoggedEntry, scope: GrantScope): Promise<ReplayFinding | undefined> {
    const outcome = await this.#store.admit({ grants: [[grantKey(scope.id, entry)]] }, entry.time);
    if (outcome === "admitted") return undefined;
    const message = `${named(entry.action_name)} needs approval, and ran with no unused, unexpired grant`;
    return { rule: "missing-approval", message };
  }

  #isBound(tool: string, action: string): boolean {
    const bound = this.#evaluator.policy.bindingOf(tool);
    return !("decision" in bound) && labelOf(bound.action) === action;
  }

  async #checkBudget(entry: LoggedEntry, how: Counting): Promise<ReplayFinding | undefined> {
    const budget = countedFor(this.#limits.budget, entry.stateKey);
    if (!budget || entry.action_type !== "side_effect" || !(await this.#isOver(budget, entry.time, how)))
      return undefined;
    const message = `${named(entry.action_name)} is over the budget: ${excess(budget, "side effect")}`;
    return { rule: "over-budget", message };
  }

  /**
   * Concurrent calls are logged as they finish, and refusals finish first. So a stopped attempt
   * counts only against calls that began later. One that was refused for its pace does not count.
   */
  async #countStopped({ time, stateKey, contract_field_reference: field }: LoggedEntry): Promise<void> {
    const rate = countedFor(this.#limits.rate, stateKey);
    if (!rate) return;
    if (field !== "guardrails.rate_limit") this.#uncounted.push({ at: time, rate });
    await this.#countStoppedBefore(time - rate.windowMs);
  }

  async #countStoppedBefore(time: number): Promise<void> {
    for (const { rate, at } of takeBefore(this.#uncounted, time)) await this.#store.count(rate, at);
  }

  async #checkRate(entry: LoggedEntry, how: Counting): Promise<ReplayFinding | undefined> {
    const rate = countedFor(this.#limits.rate, entry.stateKey);
    if (!rate) return undefined;
    await this.#countStoppedBefore(entry.time);
    if (!(await this.#isOver(rate, entry.time, how))) return undefined;
    const message = `${named(entry.action_name)} is over the rate limit: ${excess(rate, "call")}`;
    return { rule: "over-rate-limit", message };
  }

  async #checkCadence(entry: LoggedEntry): Promise<ReplayFinding | undefined> {
    const { node_id, time } = entry;
    const cadence = this.#cadenceOf(entry);
    if (!cadence) return undefined;
    for (const { id } of takeBefore(this.#starts, time - cadence.windowMs)) this.#invocations.delete(id);
    if (node_id?.startsWith(INVOCATION_NODE)) {
      if (this.#invocations.has(node_id)) return undefined;
      this.#invocations.add(node_id);
      this.#starts.push({ at: time, id: node_id });
    }
    if ((await this.#store.count(cadence, time)) !== "crossed") return undefined;
    return {
      rule: "lifecycle-downgrade",
      message: `LIFECYCLE_DOWNGRADE_WARNING: ${downgradeMessage(cadence)}`,
    };
  }

  #cadenceOf(entry: LoggedEntry): Limit | undefined {
    const { cadence } = this.#limits;
    if (!cadence || entry.cadenceOff) return undefined;
    const limit = this.settings.maxInvocations ?? entry.maxInvocations ?? cadence.limit;
    const windowMs = this.settings.windowMs ?? entry.windowMs ?? cadence.windowMs;
    return countedFor({ ...cadence, limit, windowMs }, entry.stateKey, entry.user);
  }

  async #isOver(limit: Limit, time: number, how: Counting): Promise<boolean> {
    return (await this.#store.count({ ...limit, enforced: how === "rehearsed" }, time)) !== "within";
  }
}

/** A call that ran counts even if it is over a limit. One that is rehearsed would have been stopped. */
type Counting = "ran" | "rehearsed";

const RULES_BY_CODE = new Map<string, ReplayFinding["rule"]>([
  ["UNDECLARED_ACTION", "undeclared-action"],
  ["UNKNOWN_TOOL", "undeclared-action"],
  ["OVER_RATE_LIMIT", "over-rate-limit"],
  ["OVER_BUDGET", "over-budget"],
]);

const ruleOfDenial = (code: string) => RULES_BY_CODE.get(code) ?? "denied-call";

function loggedObjection({ result, code = "", reason }: LoggedEntry): ReplayFinding {
  return { rule: result === "pending_approval" ? "missing-approval" : ruleOfDenial(code), message: reason };
}

function fateOf([first]: readonly ReplayFinding[]): Fate {
  return first === undefined ? "allowed" : first.rule === "missing-approval" ? "held" : "denied";
}

/** The limit with a count of its own for one tenant, or for one of a tenant's users. */
function countedFor(limit: Limit | undefined, ...owner: (string | undefined)[]): Limit | undefined {
  return limit && { ...limit, key: limit.key + JSON.stringify(owner) };
}

/** A grant serves only its own tenant, and the approval of a request only that request's call. */
const grantKey = (scopeId: string, { stateKey, requestId }: LoggedEntry) =>
  JSON.stringify([scopeId, stateKey, requestId]);

function* takeBefore<Item extends { at: number }>(heap: TinyQueue<Item>, time: number): Generator<Item> {
  for (let first = heap.peek(); first && first.at < time; first = heap.peek()) {
    heap.pop();
    yield first;
  }
}
