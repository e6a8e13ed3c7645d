import { refuseUnknown } from "../base/options/plain-data.js";
import { reasonOf } from "../base/text/phrases.js";
import type { Contract } from "../contract/model.js";
import { defaultRequests, defaultStore } from "../store/default-store.js";
import { createMemoryStore } from "../store/memory.js";
import type { Store } from "../store/store.js";
import type { AuditEntry, AuditSink } from "./audit/audit.js";
import { DEFAULT_GRANT_TTL_MS } from "./approvals/grants.js";
import { DEFAULT_CADENCE } from "./calls/limits.js";
import type { ApprovalRequest } from "./requests/approval-request.js";
import { type Warn, warner, type Warning } from "./warnings.js";

const DEFAULT_MAX_REQUESTS = 1000;

/**
 * The options of `ContractEnforcer.load` and `ContractEnforcer.from`.
 *
 * @example
 * const options: EnforcerOptions = { store: await openLmdbStore("state"), onPending: notifyApprover };
 */
export interface EnforcerOptions {
  /** `full` (the default) refuses a provisional contract; `draft` refuses any other. */
  readonly mode?: "full" | "draft";
  /** Runs every call, and logs what would have been decided. It counts in memory, and leaves `store` alone. */
  readonly observe?: boolean;
  /** The clock, in milliseconds. */
  readonly now?: () => number;
  /** Where counts, grants and approval requests are kept. By default, in the folder `state` in ACLINT_HOME. */
  readonly store?: Store;
  /** Whose counts and grants they are, in a shared store. By default, the agent's name. */
  readonly stateKey?: string;
  /** @internal The MCP server that the gateway's calls go to. Approvals then serve no other. */
  readonly server?: string;
  /** By default, more than 20 invocations in 60 s warn and are not denied. `false` keeps no cadence. */
  readonly cadence?:
    | false
    | {
        readonly maxInvocations?: number;
        readonly windowMs?: number;
        readonly deny?: boolean;
      };
  /** Hex public keys, by the contract's `approver` names. Grants and resets then need `acceptSigned`. */
  readonly approvers?: Readonly<Record<string, string | readonly string[]>>;
  /** How long a grant lasts. By default, 15 minutes. */
  readonly grantTtlMs?: number;
  /** How long an approval request stays open, and a rejection stands. By default, `grantTtlMs`. */
  readonly requestTtlMs?: number;
  /** How many requests the `stateKey` may have in the store. By default, 1,000. */
  readonly maxRequests?: number;
  /** Receives each new approval request. The call does not wait for it. */
  readonly onPending?: (request: ApprovalRequest) => unknown;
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
  "observe",
  "now",
  "store",
  "stateKey",
  "server",
  "cadence",
  "approvers",
  "grantTtlMs",
  "requestTtlMs",
  "maxRequests",
  "onPending",
  "auditSize",
  "auditArgs",
  "onAudit",
  "onWarning",
];

/** The options, checked and with their defaults. */
export type EnforcerSettings = ReturnType<typeof settingsOf>;

export function settingsOf(options: EnforcerOptions, contract: Contract) {
  const { mode = "full", observe = false, now = () => Date.now(), cadence = {} } = options;
  refuseUnknown(options, NAMES);
  if (cadence !== false) refuseUnknown(cadence, ["maxInvocations", "windowMs", "deny"]);
  if (!["full", "draft"].includes(mode)) throw new TypeError('mode must be "full" or "draft"');
  // The text "false", from an environment variable, must not switch enforcement off.
  if (typeof observe !== "boolean") throw new TypeError("observe must be true or false");
  const warn = warner(options.onWarning);
  const { store = defaultStoreFor(contract, options, warn) } = observe ? { store: privateStore() } : options;
  if (typeof store.admit !== "function") throw new TypeError("store must be a store; is an await missing?");
  const onAudit: AuditSink | undefined = options.onAudit;
  const grantTtlMs = positive("grantTtlMs", options.grantTtlMs ?? DEFAULT_GRANT_TTL_MS);
  return {
    mode,
    observe,
    now: () => {
      const time = now();
      // Nothing would ever expire at NaN.
      if (!Number.isFinite(time)) throw new TypeError("now() must return a number of milliseconds");
      return time;
    },
    store,
    stateKey: options.stateKey,
    server: options.server,
    cadence:
      cadence === false
        ? undefined
        : {
            maxInvocations: positive(
              "cadence.maxInvocations",
              cadence.maxInvocations ?? DEFAULT_CADENCE.maxInvocations,
            ),
            windowMs: positive("cadence.windowMs", cadence.windowMs ?? DEFAULT_CADENCE.windowMs),
            deny: cadence.deny ?? false,
          },
    grantTtlMs,
    requestTtlMs: positive("requestTtlMs", options.requestTtlMs ?? grantTtlMs),
    maxRequests: positive("maxRequests", options.maxRequests ?? DEFAULT_MAX_REQUESTS),
    onPending: options.onPending,
    auditSize: positive("auditSize", options.auditSize ?? 1000),
    auditArgs: options.auditArgs ?? false,
    onAudit,
    warn,
  };
}

/** It keeps no requests, so nobody is asked about a call that has run. */
const privateStore = (): Store => ({ ...createMemoryStore(), requests: undefined });

/** A limit, or an approval that someone else gives, means nothing unless processes share it and it outlives them. */
function defaultStoreFor({ guardrails, approvals }: Contract, options: EnforcerOptions, warn: Warn): Store {
  const hasLimit =
    guardrails.callsPerMinute ?? guardrails.budget ?? (options.cadence && options.cadence.deny);
  const hasApprover = options.approvers ?? approvals.some(({ required, approver }) => required && approver);
  if (hasLimit || hasApprover) return defaultStore();
  // Here the agent's own user can answer, and a lost request only asks again. So a read-only host still works.
  const requests = defaultRequests((error) => {
    const message = `requests are kept in memory, where aclint approvals cannot see them: ${reasonOf(error)}`;
    warn({ code: "STORE_UNAVAILABLE", severity: "medium", message });
  });
  return { ...createMemoryStore(), requests };
}

function positive(name: string, value: number): number {
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new TypeError(`${name} must be a whole number above zero`);
}

/** An id of another type, such as an object, could make two users look like one. */
export function userOf(options: { readonly user?: unknown } | undefined): string | undefined {
  const user = options?.user;
  if (user === undefined || typeof user === "string") return user;
  throw new TypeError("user must be a string");
}

export function waitOf({ waitMs = 0 }: { readonly waitMs?: unknown }): number {
  if (typeof waitMs === "number" && waitMs >= 0) return waitMs;
  throw new TypeError("waitMs must be a number, zero or more");
}
