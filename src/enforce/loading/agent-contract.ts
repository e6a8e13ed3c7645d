import type { Answer, INITIATIONS, MODES, OBSERVABILITY_LEVELS, RISK_LEVELS } from "../../contract/model.js";

type Extensions = Readonly<Record<`x-${string}`, unknown>>;

/** The format allows further keys in most maps. aclint reports the ones that look like typos. */
type Open<Fields> = Readonly<Fields> & Readonly<Record<string, unknown>>;
type Named<Fields> = readonly (string | Open<{ name: string } & Fields>)[];

type Identity = Open<{ name: string; purpose?: string; version?: string }>;

type Lifecycle = Readonly<
  {
    initiation?: (typeof INITIATIONS)[number];
    resumability?: "stateless" | "context-snapshot" | "replay-from-log";
  } & (
    | { mode: "persistent"; idle_behavior: string }
    | { mode: Exclude<(typeof MODES)[number], "persistent">; idle_behavior?: string }
  )
>;

interface ApprovalTerms {
  /** `false` switches the approval off. */
  required?: boolean;
  approver?: string;
  /** A CEL expression over the call's arguments. Only a clean `false` waives the approval. */
  condition?: string;
}

type ArtifactType =
  "model" | "dataset" | "document" | "package" | "executable" | "configuration" | "tool" | "dependency";

/** An action's name, `false` to refuse the tool, or an action with what each call must meet. */
type ToolRow =
  | string
  | false
  | {
      /** A declared permission or side effect. */
      readonly action: string;
      /** A CEL expression over the call's arguments. Anything but a clean `true` denies the call. */
      readonly allow_if?: string;
      /** A CEL expression over the call's arguments, for each constraint's `type`. */
      readonly measures?: Readonly<Record<string, string>>;
    };

/**
 * An Agent Contract as it is written.
 *
 * @example
 * const definition: AgentContract = { version: 1.2, system: { name: "reader" }, permissions: ["files:read"] };
 */
export interface AgentContract extends Extensions {
  readonly version: 1 | 1.1 | "1.1" | 1.2 | "1.2";
  readonly contract_version?: string;
  /** Marks a draft, which only an enforcer in draft mode loads. */
  readonly provisional?: boolean;
  readonly system?: Identity;
  readonly agent?: Identity;
  readonly workflow?: string;
  readonly domain?: string;
  readonly framework?: string;
  readonly lifecycle?: Lifecycle;
  readonly capabilities?: Named<{ description?: string }>;
  readonly resources?: Named<{ type?: string; access?: string; scope?: string }>;
  readonly inputs?: Named<{ type?: string; required?: boolean; description?: string }>;
  readonly outputs?: Named<{ type?: string; description?: string }>;
  /** What the agent may ask to do. All else is denied. */
  readonly permissions?: readonly (
    string | Open<{ resource?: string; actions?: string | readonly string[] }>
  )[];
  readonly constraints?: readonly Open<{
    type: string;
    maximum?: number;
    minimum?: number;
    allowed?: readonly string[];
    currency?: string;
    unit?: string;
    description?: string;
  }>[];
  /** What the agent may change in the world. All else is denied. */
  readonly side_effects?: readonly (
    string | Open<{ type: string; resource?: string; description?: string; irreversible?: boolean }>
  )[];
  readonly approvals?: readonly (string | Open<{ action: string } & ApprovalTerms>)[];
  readonly approval_points?: readonly (string | Open<{ action?: string; before?: string } & ApprovalTerms>)[];
  readonly guardrails?: {
    readonly fail_closed?: boolean;
    readonly rate_limit?: { readonly max_calls_per_minute: number };
    readonly budgets?: {
      readonly side_effects_per_window: number;
      readonly window: `${number}${"s" | "m" | "h" | "d"}`;
    };
  };
  readonly dependencies?: Named<{ type?: string; required?: boolean }>;
  readonly state?:
    | string
    | Open<{
        persistence: "none" | "session" | "persistent" | "ephemeral";
        scope?: string;
        storage?: string;
      }>;
  readonly recovery?:
    | string
    | Open<{ strategy: "stop" | "retry" | "rollback" | "human_escalation" | "fallback"; details?: string }>;
  readonly recovery_strategy?: string;
  readonly replay?:
    string | Open<{ mode: "idempotent" | "non_idempotent" | "conditional" | "prohibited"; details?: string }>;
  readonly replay_semantics?: string;
  readonly observability?:
    | string
    | readonly string[]
    | Open<{ level: (typeof OBSERVABILITY_LEVELS)[number]; sinks?: readonly string[] }>;
  readonly artifacts?: readonly Open<{
    name: string;
    type: ArtifactType;
    source?: string;
    integrity_required?: boolean;
    provenance_required?: boolean;
  }>[];
  readonly security?: Open<{
    transport_security?: string;
    sandbox_required?: boolean;
    auth_required?: boolean;
  }>;
  readonly risk?: Open<{ level: (typeof RISK_LEVELS)[number]; category?: string }>;
  readonly implementation?: Open<{
    framework?: string;
    runtime?: string;
    language?: string;
    repository?: string;
  }>;
  /** Binds each of the agent's real tools to a declared action. */
  readonly "x-aclint"?: {
    /** The files, folders and globs that hold the tools, from the contract's folder. */
    readonly sources?: readonly string[];
    /** By each tool's exact name, as the model sees it. Any other tool is denied. */
    readonly tools?: Readonly<Record<string, ToolRow>>;
    /** Examples that the contract must satisfy. */
    readonly tests?: readonly {
      readonly tool: string;
      readonly args?: Readonly<Record<string, unknown>>;
      readonly user?: string;
      readonly expect: Answer;
    }[];
  };
}
