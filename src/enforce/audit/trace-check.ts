import TinyQueue from "tinyqueue";
import type { ActionType } from "../../contract/policy.js";
import { compileCondition } from "../../contract/condition.js";
import type { Approval } from "../../contract/model.js";
import { createMemoryStore, earliestFirst } from "../../store/memory.js";
import type { Limit } from "../../store/store.js";
import { reasonOf } from "../../base/text/phrases.js";
import { CADENCE_RESET, INVOCATION_NODE, WAIVED } from "./audit.js";
import { downgradeMessage } from "../calls/cadence.js";
import { CallEvaluator } from "../calls/call-evaluator.js";
import { type CadenceLimit, excess, type Limits, limitsOf } from "../calls/limits.js";
import type { Enforceable } from "../loading/loading.js";
import { named, undeclaredMessage } from "../calls/decisions.js";
import { MAX_LINE_LENGTH } from "./trace-lines.js";
import { parseTraceLine, timeOf, type TraceEntry } from "./trace.js";

export interface TraceFinding {
  readonly rule:
    | "malformed-line"
    | "other-contract"
    | "undeclared-action"
    | "missing-approval"
    | "over-rate-limit"
    | "over-budget"
    | "lifecycle-downgrade";
  readonly message: string;
}

/** Replays a trace, line by line, against a contract. An attempt that was stopped at the time is no finding. */
export class TraceCheck {
  readonly tally = { entries: 0, stopped: 0 };
  readonly #store = createMemoryStore();
  readonly #evaluator: CallEvaluator;
  readonly #limits: Limits;
  readonly #waivable: ReadonlySet<Approval>;
  /** The `invoke`s of the last window, and when each was first seen. */
  readonly #invocations = new Set<string>();
  readonly #starts = new TinyQueue<{ at: number; id: string }>([], earliestFirst);
  /** Stopped attempts that the rate limit has yet to count. */
  readonly #uncounted = new TinyQueue<{ at: number }>([], earliestFirst);
  #previousHash: string;

  constructor(
    private readonly loaded: Enforceable,
    private readonly settings: { readonly grantTtlMs: number; readonly cadence: CadenceLimit },
  ) {
    const { contract, hash } = loaded;
    this.#evaluator = new CallEvaluator(loaded);
    this.#limits = limitsOf(contract, hash, settings.cadence);
    this.#waivable = new Set(
      contract.approvals.filter(({ condition }) => condition && compileCondition(condition)),
    );
    this.#previousHash = hash;
  }

  /** Takes the next line, or `undefined` for one that is too long. */
  async next(line: string | undefined): Promise<TraceFinding[]> {
    let entry;
    try {
      if (line === undefined)
        throw new Error(`the line is longer than the limit of ${MAX_LINE_LENGTH} characters`);
      entry = parseTraceLine(line);
    } catch (error) {
      return [{ rule: "malformed-line", message: reasonOf(error) }];
    }
    if (!entry) return [];
    this.tally.entries++;
    if (entry.result !== "allowed") this.tally.stopped++;

    const time = timeOf(entry.timestamp);
    const findings = [this.#checkHash(entry)];
    if (entry.action_type === "approval") await this.#takeApproval(entry, time);
    else {
      if (entry.result === "allowed") {
        findings.push(await this.#checkAuthority(entry, time), await this.#checkBudget(entry, time));
      }
      findings.push(await this.#checkRate(entry, time), await this.#checkCadence(entry, time));
    }
    return findings.filter((finding) => finding !== undefined);
  }

  /** Once for each run of entries, since a trace of the wrong contract is wrong on every line. */
  #checkHash(entry: TraceEntry): TraceFinding | undefined {
    const [hash, previous] = [entry.hash_of_contract.toLowerCase(), this.#previousHash];
    this.#previousHash = hash;
    if (hash === this.loaded.hash || hash === previous) return undefined;
    const [theirs, ours] = [hash.slice(0, 12), this.loaded.hash.slice(0, 12)];
    const message = `from here the trace has another contract's hash: ${theirs}, not ${ours}`;
    return { rule: "other-contract", message };
  }

  async #takeApproval({ action_name, result }: TraceEntry, time: number): Promise<void> {
    if (result !== "allowed") return;
    const scope = this.#evaluator.scopeOf(action_name);
    const { cadence } = this.#limits;
    if (scope) await this.#store.grant(scope.id, time + this.settings.grantTtlMs, time);
    else if (cadence && action_name === CADENCE_RESET) await this.#store.reset(cadence.key);
  }

  async #checkAuthority(entry: TraceEntry, time: number): Promise<TraceFinding | undefined> {
    const { action_name: action, action_type: type } = entry;
    const verdict = this.#evaluator.policy.decide({ action, type: type as ActionType });
    const scope = this.#evaluator.scopeOf(action);
    if (!scope || verdict.decision === "DENIED") {
      return { rule: "undeclared-action", message: undeclaredMessage(action, type) };
    }
    if (verdict.decision === "ALLOWED") return undefined;

    // A trace holds no args, so the enforcer's word is taken for a condition that could have been false.
    const heldAsDraft =
      this.loaded.mode === "draft" && verdict.declarations.some(({ irreversible }) => irreversible);
    const waivable = !heldAsDraft && verdict.approvals.every((approval) => this.#waivable.has(approval));
    if (waivable && entry.reason === WAIVED) return undefined;
    if ((await this.#store.admit({ grants: [[scope.id]] }, time)) === "admitted") return undefined;
    const message = `${named(action)} needs approval, and ran with no unused, unexpired grant`;
    return { rule: "missing-approval", message };
  }

  async #checkBudget(entry: TraceEntry, time: number): Promise<TraceFinding | undefined> {
    const { budget } = this.#limits;
    if (!budget || entry.action_type !== "side_effect" || !(await this.#isOver(budget, time)))
      return undefined;
    const message = `${named(entry.action_name)} is over the budget: ${excess(budget, "side effect")}`;
    return { rule: "over-budget", message };
  }

  /**
   * Concurrent calls are logged as they finish, and refusals finish first. So a stopped attempt
   * counts only against calls that began later.
   */
  async #checkRate(entry: TraceEntry, time: number): Promise<TraceFinding | undefined> {
    const { rate } = this.#limits;
    if (!rate || entry.action_type === "invocation") return undefined;
    const stopped = entry.result !== "allowed";
    if (stopped) this.#uncounted.push({ at: time });
    const before = stopped ? time - rate.windowMs : time;
    for (const { at } of takeBefore(this.#uncounted, before)) await this.#store.count(rate, at);
    if (stopped || !(await this.#isOver(rate, time))) return undefined;
    const message = `${named(entry.action_name)} is over the rate limit: ${excess(rate, "call")}`;
    return { rule: "over-rate-limit", message };
  }

  async #checkCadence({ node_id }: TraceEntry, time: number): Promise<TraceFinding | undefined> {
    const { cadence } = this.#limits;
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

  async #isOver(limit: Limit, time: number): Promise<boolean> {
    return (await this.#store.count(limit, time)) !== "within";
  }
}

function* takeBefore<Item extends { at: number }>(heap: TinyQueue<Item>, time: number): Generator<Item> {
  for (let first = heap.peek(); first && first.at < time; first = heap.peek()) {
    heap.pop();
    yield first;
  }
}
