import { refuseUnknown } from "../base/options/plain-data.js";
import { createMemoryStore } from "../store/memory.js";
import type { Store } from "../store/store.js";
import type { AuditEntry } from "./audit/audit.js";
import { DEFAULT_GRANT_TTL_MS } from "./approvals/grants.js";
import { DEFAULT_CADENCE } from "./calls/limits.js";
import { warner, type Warning } from "./warnings.js";

export interface EnforcerOptions {
  /** `full` (the default) refuses a provisional contract; `draft` refuses any other. */
  readonly mode?: "full" | "draft";
  /** The clock, in milliseconds. */
  readonly now?: () => number;
  /** Where counts and grants are kept. By default, this enforcer's own memory. */
  readonly store?: Store;
  /** Whose counts and grants they are, in a shared store. By default, the agent's name. */
  readonly stateKey?: string;
  /** By default, more than 20 invocations in 60 s warn and are not denied. */
  readonly cadence?: {
    readonly maxInvocations?: number;
    readonly windowMs?: number;
    readonly deny?: boolean;
  };
  /** Hex public keys, by the contract's `approver` names. Grants and resets then need `acceptSigned`. */
  readonly approvers?: Readonly<Record<string, string | readonly string[]>>;
  /** How long a grant lasts. By default, 15 minutes. */
  readonly grantTtlMs?: number;
  /** How many entries `getAuditLog` keeps. By default, 1,000. */
  readonly auditSize?: number;
  /** Whether audit entries hold the arguments of calls. */
  readonly auditArgs?: boolean;
  /** Receives every entry. A promise that it returns is awaited before the action runs. */
  readonly onAudit?: (entry: AuditEntry) => unknown;
  /** By default, warnings go to stderr. */
  readonly onWarning?: (warning: Warning) => unknown;
}

const NAMES: readonly (keyof EnforcerOptions)[] = [
  "mode",
  "now",
  "store",
  "stateKey",
  "cadence",
  "approvers",
  "grantTtlMs",
  "auditSize",
  "auditArgs",
  "onAudit",
  "onWarning",
];

export type EnforcerSettings = ReturnType<typeof settingsOf>;

export function settingsOf(options: EnforcerOptions) {
  const { mode = "full", now = () => Date.now(), store = createMemoryStore(), cadence = {} } = options;
  refuseUnknown(options, NAMES);
  refuseUnknown(cadence, ["maxInvocations", "windowMs", "deny"]);
  if (!["full", "draft"].includes(mode)) throw new TypeError('mode must be "full" or "draft"');
  if (typeof store.admit !== "function") throw new TypeError("store must be a store; is an await missing?");
  return {
    mode,
    now: () => {
      const time = now();
      // Nothing would ever expire at NaN.
      if (!Number.isFinite(time)) throw new TypeError("now() must return a number of milliseconds");
      return time;
    },
    store,
    stateKey: options.stateKey,
    cadence: {
      maxInvocations: positive(
        "cadence.maxInvocations",
        cadence.maxInvocations ?? DEFAULT_CADENCE.maxInvocations,
      ),
      windowMs: positive("cadence.windowMs", cadence.windowMs ?? DEFAULT_CADENCE.windowMs),
      deny: cadence.deny ?? false,
    },
    grantTtlMs: positive("grantTtlMs", options.grantTtlMs ?? DEFAULT_GRANT_TTL_MS),
    auditSize: positive("auditSize", options.auditSize ?? 1000),
    auditArgs: options.auditArgs ?? false,
    onAudit: options.onAudit,
    warn: warner(options.onWarning),
  };
}

function positive(name: string, value: number): number {
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new TypeError(`${name} must be a whole number above zero`);
}
