import TinyQueue from "tinyqueue";
import { createMemoryStore, earliestFirst } from "../../store/memory.js";
import type { Limit } from "../../store/store.js";
import { DEFAULT_GRANT_TTL_MS, type GrantScope } from "../approvals/grants.js";
import { downgradeMessage } from "../calls/cadence.js";
import { named } from "../calls/decisions.js";
import { DEFAULT_CADENCE, excess, type Limits, limitsOf } from "../calls/limits.js";
import type { Enforceable } from "../loading/loading.js";
import { CADENCE_RESET, INVOCATION_NODE } from "./audit.js";
import type { LoggedEntry, ReplayFinding, ReplaySettings } from "./logged-entry.js";

/** A call that ran counts even if it is over a limit. One that is rehearsed would have been stopped. */
type Counting = "ran" | "rehearsed";

/** The grants and the counts that a log's entries add up to. Each check uses up what its call would. */
export class ReplayState {
  readonly #store = createMemoryStore();
  readonly #limits: Limits;
  /** The `invoke`s of the last window, and when each was first seen. */
  readonly #invocations = new Set<string>();
  readonly #starts = new TinyQueue<{ at: number; id: string }>([], earliestFirst);
  /** Stopped attempts that the rate limit has yet to count. */
  readonly #uncounted = new TinyQueue<{ at: number; rate: Limit }>([], earliestFirst);

  constructor(
    { contract, hash }: Enforceable,
    private readonly settings: ReplaySettings,
  ) {
    this.#limits = limitsOf(contract, hash, DEFAULT_CADENCE);
  }

  async takeApproval(entry: LoggedEntry, scope: GrantScope | undefined): Promise<void> {
    const { action_name, result, time } = entry;
    if (result !== "allowed") return;
    const cadence = this.#cadenceOf(entry);
    const ttlMs = this.settings.grantTtlMs ?? entry.grantTtlMs ?? DEFAULT_GRANT_TTL_MS;
    if (scope) await this.#store.grant(grantKey(scope.id, entry), time + ttlMs, time);
    else if (cadence && action_name === CADENCE_RESET) await this.#store.reset(cadence.key);
  }

  async checkGrant(entry: LoggedEntry, scope: GrantScope): Promise<ReplayFinding | undefined> {
    const outcome = await this.#store.admit({ grants: [[grantKey(scope.id, entry)]] }, entry.time);
    if (outcome === "admitted") return undefined;
    const message = `${named(entry.action_name)} needs approval, and ran with no unused, unexpired grant`;
    return { rule: "missing-approval", message };
  }

  async checkBudget(entry: LoggedEntry, how: Counting): Promise<ReplayFinding | undefined> {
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
  async countStopped({ time, stateKey, contract_field_reference: field }: LoggedEntry): Promise<void> {
    const rate = countedFor(this.#limits.rate, stateKey);
    if (!rate) return;
    if (field !== "guardrails.rate_limit") this.#uncounted.push({ at: time, rate });
    await this.#countStoppedBefore(time - rate.windowMs);
  }

  async #countStoppedBefore(time: number): Promise<void> {
    for (const { rate, at } of takeBefore(this.#uncounted, time)) await this.#store.count(rate, at);
  }

  async checkRate(entry: LoggedEntry, how: Counting): Promise<ReplayFinding | undefined> {
    const rate = countedFor(this.#limits.rate, entry.stateKey);
    if (!rate) return undefined;
    await this.#countStoppedBefore(entry.time);
    if (!(await this.#isOver(rate, entry.time, how))) return undefined;
    const message = `${named(entry.action_name)} is over the rate limit: ${excess(rate, "call")}`;
    return { rule: "over-rate-limit", message };
  }

  async checkCadence(entry: LoggedEntry): Promise<ReplayFinding | undefined> {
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
