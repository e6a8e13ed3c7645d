import type { Outage } from "../../base/options/handlers.js";
import { DEFAULT_GRANT_TTL_MS } from "../approvals/grants.js";
import { type AuditedDecision, overGuardrail } from "../calls/decisions.js";
import { type Attempt, stateKeyOf } from "../calls/enforcer-state.js";
import { DEFAULT_CADENCE } from "../calls/limits.js";
import { snapshot } from "../calls/snapshot.js";
import type { Enforceable } from "../loading/loading.js";
import type { EnforcerSettings } from "../options.js";
import { outageWarner } from "../warnings.js";
import {
  type AuditEntry,
  type AuditSink,
  clip,
  labelOf,
  type Outcome,
  outcomeListeners,
  RequiredAuditError,
} from "./audit.js";

/** What an entry is about. */
export interface AuditedCall {
  readonly action: string;
  readonly type: string;
  readonly declared: boolean;
  /** From `argsToRecord`. */
  readonly args?: unknown;
  readonly measures?: unknown;
  readonly tool?: string;
  readonly user?: string;
}

export type OutcomeRecorder = (status: Outcome["status"]) => Promise<void>;

/** A decision once it is logged. It has become a denial if a required sink could not log it. */
export interface LoggedDecision {
  readonly decided: AuditedDecision;
  /** Present when the sink records outcomes. */
  readonly recordOutcome?: OutcomeRecorder;
}

type Draft = { -readonly [Key in keyof AuditEntry]: AuditEntry[Key] };

/** Keeps the latest entries in a ring, and passes every entry to the sink. Readers and the sink get copies. */
export class AuditLog {
  readonly #ring: AuditEntry[] = [];
  readonly #outage: Outage;
  readonly #stateKey: string;
  #oldest = 0;

  constructor(
    private readonly loaded: Enforceable,
    private readonly settings: EnforcerSettings,
  ) {
    this.#stateKey = stateKeyOf(loaded, settings);
    this.#outage = outageWarner("AUDIT_SINK_FAILED", "onAudit failed, and is missing entries", settings.warn);
  }

  /** Call this before any `await`, because the caller may change its arguments meanwhile. */
  argsToRecord(args: unknown): unknown {
    if (!this.settings.auditArgs) return undefined;
    const copy = snapshot(args);
    return copy.copied ? copy.value : `(not recorded: they hold ${copy.flaw})`;
  }

  /** Waits for the sink, so that a record precedes its action and a slow sink builds up no queue. */
  record(
    call: AuditedCall,
    decided: AuditedDecision,
    attempt: Attempt,
  ): LoggedDecision | Promise<LoggedDecision> {
    const entry = this.#entryOf(call, decided, attempt);
    this.#keep(entry);
    const sink = this.settings.onAudit;
    return sink ? this.#deliver(sink, entry, decided, attempt) : { decided };
  }

  entries(): AuditEntry[] {
    return [...this.#ring.slice(this.#oldest), ...this.#ring.slice(0, this.#oldest)].map(copyOf);
  }

  async #deliver(
    sink: AuditSink,
    entry: AuditEntry,
    decided: AuditedDecision,
    attempt: Attempt,
  ): Promise<LoggedDecision> {
    const sent = copyOf(entry);
    const failure = await this.#send(() => sink(sent));
    if (failure instanceof RequiredAuditError && !decided.error) {
      const denial = overGuardrail("AUDIT_FAILED", entry.action, failure.message, { cause: failure });
      Object.assign(entry, this.#entryOf(entry, denial, attempt));
      return { decided: denial };
    }
    const listeners = outcomeListeners.get(sent);
    if (!listeners) return { decided };
    const recordOutcome: OutcomeRecorder = async (status) => {
      for (const listener of listeners)
        await this.#send(() => listener({ time: this.settings.now(), status }));
    };
    return { decided, recordOutcome };
  }

  #entryOf(call: AuditedCall, decided: AuditedDecision, attempt: Attempt): AuditEntry {
    const { contract, hash, mode } = this.loaded;
    const entry: Draft = {
      time: attempt.now,
      action: labelOf(call.action),
      type: labelOf(call.type),
      decision: decided.decision,
      reason: decided.reason,
      field: decided.field,
      declared: call.declared,
      withinCadence: attempt.cadence === "within",
      invocation: attempt.invocation?.id,
      contractHash: hash,
      provisional: mode === "draft",
      agent: contract.name,
      stateKey: this.#stateKey,
    };
    const { cadence, grantTtlMs, server, observe } = this.settings;
    if (observe) entry.observed = true;
    // `aclint trace` must replay the log under the settings that it was written with.
    if (!cadence) entry.cadenceOff = true;
    else {
      const { maxInvocations, windowMs } = cadence;
      if (maxInvocations !== DEFAULT_CADENCE.maxInvocations) entry.maxInvocations = maxInvocations;
      if (windowMs !== DEFAULT_CADENCE.windowMs) entry.windowMs = windowMs;
    }
    if (grantTtlMs !== DEFAULT_GRANT_TTL_MS) entry.grantTtlMs = grantTtlMs;
    if (server !== undefined) entry.server = server;
    if (call.user !== undefined) entry.user = clip(call.user);
    if (call.tool !== undefined) entry.tool = call.tool;
    if (decided.requestId !== undefined) entry.requestId = decided.requestId;
    if (decided.approver !== undefined) entry.approver = clip(decided.approver);
    if (decided.error) entry.code = decided.error.code;
    if (call.args !== undefined) entry.args = call.args;
    if (call.measures !== undefined) entry.measures = call.measures;
    return entry;
  }

  #keep(entry: AuditEntry): void {
    const capacity = this.settings.auditSize;
    if (this.#ring.length < capacity) this.#ring.push(entry);
    else {
      this.#ring[this.#oldest] = entry;
      this.#oldest = (this.#oldest + 1) % capacity;
    }
  }

  /** Returns what the sink threw, if it failed. */
  async #send(write: () => unknown): Promise<unknown> {
    try {
      await write();
      this.#outage.end();
      return undefined;
    } catch (error) {
      this.#outage.begin(error);
      return error;
    }
  }
}

function copyOf(entry: AuditEntry): AuditEntry {
  return "args" in entry ? structuredClone(entry) : { ...entry };
}
