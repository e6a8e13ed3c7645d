// What a contract means, whichever version and spelling it was written in.
import type { Path } from "../base/data.js";
import type { Violation } from "../base/schema/violations.js";

export const VERSIONS = ["1", "1.1", "1.2"] as const;

// Each scale runs from least to most.
export const MODES = ["request-response", "scheduled", "persistent"] as const;
export const INITIATIONS = ["human-only", "schedule", "agent", "self"] as const;
export const RISK_LEVELS = ["low", "medium", "high", "critical"] as const;
export const OBSERVABILITY_LEVELS = ["none", "basic", "audit", "verbose"] as const;

export type Version = (typeof VERSIONS)[number];

/** A value with its path in the document. For a default, that is where it would be written. */
export interface Stated<Value> {
  readonly value: Value;
  readonly path: Path;
}

/** One action that a contract declares. An entry that lists several actions yields one for each. */
export interface Declaration {
  /** Its full name, normalised: `github:issues:read`. */
  readonly name: string;
  /** What else a request may call it: a side effect's bare `type`. */
  readonly shortName?: string;
  /** The two parts of `name`. A side effect need not name a resource. */
  readonly resource?: string;
  readonly action: string;
  /** @internal The action in its own letter case, which shows where the words of `sendEmail` part. */
  readonly writtenAction: string;
  /** Prose, which matches only itself. */
  readonly sentence: boolean;
  readonly irreversible: boolean;
  /** Whether the contract says `irreversible: true`, whatever the words in its name. */
  readonly markedIrreversible: boolean;
  readonly scope?: string;
  /** Where the action is written. */
  readonly path: Path;
  readonly resourcePath: Path;
}

export interface Declarations {
  readonly declared: readonly Declaration[];
  /** Entries that declare no action, such as a bare resource. */
  readonly inert: readonly {
    readonly resource?: string;
    /** Its unknown keys and their values, as text: `{ github: read, slack: write }` has two. */
    readonly text?: string;
    readonly path: Path;
  }[];
}

export interface Approval {
  /** Normalised; empty when the entry names no action. */
  readonly action: string;
  readonly sentence: boolean;
  readonly required: boolean;
  readonly approver?: string;
  readonly condition?: string;
  /** Where the action is written. */
  readonly path: Path;
  readonly entryPath: Path;
}

export interface Constraint {
  /** The measure that it binds, normalised. */
  readonly type: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly allowed?: readonly string[];
  readonly currency?: string;
  readonly unit?: string;
  readonly scope?: string;
  readonly path: Path;
}

export interface Guardrails {
  readonly declared: boolean;
  readonly failClosed: boolean;
  readonly callsPerMinute?: number;
  readonly budget?: { readonly sideEffects: number; readonly windowMs: number; readonly window: string };
}

export interface Lifecycle {
  readonly declared: boolean;
  readonly mode: (typeof MODES)[number];
  /** Only a request-response agent has a default. */
  readonly initiation?: (typeof INITIATIONS)[number];
  readonly idleBehavior?: string;
}

export interface Resource {
  /** Normalised, as `access` is. */
  readonly name: string;
  readonly access?: string;
  readonly scope?: string;
  readonly path: Path;
}

export interface Observability {
  readonly declared: boolean;
  /** Absent when the contract describes its records in prose. */
  readonly level?: (typeof OBSERVABILITY_LEVELS)[number];
  /** Its sinks, and each thing that the prose lists; normalised. */
  readonly records: readonly string[];
  readonly path: Path;
}

export interface Security {
  /** Each flag under `security` and on each artifact. The `value` names it for messages. */
  readonly flags: readonly (Stated<string> & { readonly flag: string; readonly on: boolean })[];
  readonly transport?: string;
}

/** The top-level key of the tool table. Other readers of the format ignore it, as they do any `x-` key. */
export const TABLE_KEY = "x-aclint";

/** One row of the tool table. */
export interface Binding {
  /** The tool's exact name, as the model sees it. */
  readonly tool: string;
  /** Normalised. Absent when the tool is refused. */
  readonly action?: Stated<string>;
  /** CEL that must be true of a call's arguments. */
  readonly allowIf?: Stated<string>;
  /** CEL for each constraint `type`, which is normalised. */
  readonly measures: readonly (Stated<string> & { readonly type: string })[];
  readonly path: Path;
}

/** From the most authority to the least. */
export const ANSWERS = ["allowed", "held", "denied"] as const;
export type Answer = (typeof ANSWERS)[number];

/** One entry of the table's `tests`. */
export interface CallTest {
  readonly tool: string;
  readonly args: unknown;
  readonly user?: string;
  readonly expect: Answer;
  readonly path: Path;
}

/** What ties a contract to its agent's real tools. */
export interface ToolTable {
  readonly declared: boolean;
  /** The files, folders and globs that hold the tools, from the contract's folder. */
  readonly sources: readonly Stated<string>[];
  readonly bindings: readonly Binding[];
  readonly tests: readonly CallTest[];
  /** How the table breaks its schema. With any of these it is malformed, and admits no call. */
  readonly violations: readonly Violation[];
}

/** A key that nothing reads, although its author seems to rely on it. */
export interface IgnoredKey {
  readonly key: string;
  readonly value: unknown;
  readonly path: Path;
  /** The key of the format that it misspells. */
  readonly meant?: string;
  /** The map that it belongs in, if it is a key of the format in the wrong place. */
  readonly home?: Path;
}

export interface Contract {
  readonly version: Version;
  readonly name: string | undefined;
  readonly provisional: boolean | undefined;
  readonly lifecycle: Lifecycle;
  readonly capabilities: readonly Stated<string>[];
  readonly resources: readonly Resource[];
  readonly permissions: Declarations;
  readonly sideEffects: Declarations;
  readonly approvals: readonly Approval[];
  readonly constraints: readonly Constraint[];
  readonly guardrails: Guardrails;
  readonly dependencies: readonly (Stated<string> & { readonly required: boolean })[];
  /** The recovery strategy and the replay mode, or the prose written in their place; normalised. */
  readonly recovery: Stated<string> | undefined;
  readonly replay: Stated<string> | undefined;
  readonly state: { readonly scope?: string };
  readonly observability: Observability;
  readonly security: Security;
  readonly risk: (typeof RISK_LEVELS)[number] | undefined;
  readonly table: ToolTable;
  /** @internal The data that it was read from. */
  readonly document: unknown;
  /** @internal Where the name is written. */
  readonly namePath: Path;
  /** @internal From all sections. They are no part of the meaning. */
  readonly ignoredKeys: readonly IgnoredKey[];
}

export type Section = Exclude<keyof Contract, "document" | "namePath" | "ignoredKeys">;

/** The top-level keys that each section is read from. */
export const SECTION_KEYS: Readonly<Record<Section, readonly string[]>> = {
  version: ["version", "contract_version"],
  name: ["system", "agent", "workflow"],
  provisional: ["provisional"],
  lifecycle: ["lifecycle"],
  capabilities: ["capabilities"],
  resources: ["resources"],
  permissions: ["permissions"],
  sideEffects: ["side_effects"],
  approvals: ["approvals", "approval_points"],
  constraints: ["constraints"],
  guardrails: ["guardrails"],
  dependencies: ["dependencies"],
  recovery: ["recovery", "recovery_strategy"],
  replay: ["replay", "replay_semantics"],
  state: ["state"],
  observability: ["observability"],
  security: ["security", "artifacts"],
  risk: ["risk"],
  table: [TABLE_KEY],
};
