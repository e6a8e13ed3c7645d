import type { Inspection } from "../contract/inspect.js";
import type { Contract } from "../contract/model.js";
import type { Schema } from "../base/schema/vocabulary.js";
import type { Place } from "../base/source/locate.js";
import type { Fault, Node, Source, Span } from "../base/source/node.js";
import type { Patch } from "../base/source/patch.js";
import type { Data } from "../base/data.js";
import type { OpenPlace, Tool } from "../agents/model.js";
import type { AgentSummary, OpaquePlace, ToolSummary } from "../agents/summary.js";
import type { Judged } from "./suppression.js";

/** From worst to least. */
export const SEVERITIES = ["error", "warning", "note"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** What a rule may read: the sections of the contract's meaning, or `data`, the document as plain values. */
export type RuleInput = Contract & { readonly data: Data };

/** A file that a finding can stand in. Its comments may suppress that finding. */
export interface SourceText extends Pick<Source, "text" | "comments"> {
  /** What findings call it. */
  readonly file: string;
}

/** A place that is not part of a contract, such as a tool's definition. */
export interface CodePlace {
  readonly source: SourceText;
  readonly span: Span;
}

/** What a contract's `sources` hold. */
export interface SourceTools {
  readonly tools: readonly (Omit<Tool, "file" | "span"> & { readonly in: CodePlace })[];
  readonly open: readonly (Omit<OpenPlace, "file" | "span"> & { readonly in: CodePlace })[];
  /** By each source that gave no file, a sentence that says why. */
  readonly unmatched: ReadonlyMap<string, string>;
}

/** A mistake, as a rule describes it. */
export interface Problem extends Place {
  readonly message: string;
  readonly help?: string;
  /** @internal Where it is shown, if not at its path. */
  readonly in?: CodePlace;
  /** Other places that explain it, each with a few words on what is there. */
  readonly related?: readonly ((Place | CodePlace) & { readonly label: string })[];
  /** What a baseline knows the problem by. The default is its path, with entries named instead of numbered. */
  readonly item?: string;
  /** @internal Another item under which a stored baseline may hold it. */
  readonly otherItem?: string;
  /** Applied by `--fix` if the contract means the same afterwards; otherwise it is only suggested. */
  readonly fix?: Patch;
  readonly suggestion?: Patch;
}

export interface RuleContext<Options> {
  readonly options: Partial<Options>;
  /** @internal For the rules about how a document is written, not what it means. */
  readonly written: Written;
  /** @internal Absent if the contract has no `sources`, or the host reads only one file. */
  readonly sources?: SourceTools;
}

export interface Written extends Pick<Inspection, "violations" | "gaps"> {
  readonly root: Node;
  /** The rules that are switched on, but cannot run on this document. */
  readonly skipped: readonly Rule[];
}

export interface RuleInfo {
  /** `AC301`. */
  readonly id: string;
  /** `vague-idle-behavior`. */
  readonly name: string;
  readonly severity: Severity;
  /** One sentence on what it reports. */
  readonly summary: string;
  /** Its page, in Markdown. */
  readonly page?: string;
  /** Where the page is published. */
  readonly url?: string;
  /** For code scanning: the number of the weakness in CWE, and a severity from 0 to 10. */
  readonly security?: { readonly cwe: readonly number[]; readonly severity: number };
  /** A finding's related places are the steps that lead to it, in order. */
  readonly isFlow?: boolean;
  /** A JSON Schema for each option. */
  readonly options?: Readonly<Record<string, Schema>>;
}

export interface Rule<Reads extends keyof RuleInput = keyof RuleInput, Options = Data> extends RuleInfo {
  /** The rule is skipped when one of these is invalid, or is not known before run time. */
  readonly reads: readonly Reads[];
  /** @internal It needs the tools in a contract's `sources`, so a host that reads one file skips it. */
  readonly needsSources?: true;
  check(contract: Pick<RuleInput, Reads>, context: RuleContext<Options>): Iterable<Problem>;
}

/** A rule about the text around the data, where there are no paths. Nothing suppresses one. */
export interface TextRule extends RuleInfo {
  checkText(text: {
    readonly faults: readonly Fault[];
    readonly suppressions: readonly Judged[];
  }): Iterable<Fault & { readonly item?: string }>;
}

/** A call on an enforcer, with each contract that the enforcer may have been made from. */
export interface CheckedCall {
  readonly action: Node;
  readonly span: Span;
  readonly type: unknown;
  readonly contracts: readonly Contract[];
}

/** A rule about the code that uses a contract. A problem is shown on the call's action. */
export interface CallRule extends RuleInfo {
  checkCall(call: CheckedCall): Iterable<Problem>;
}

/** A mistake in an agent, or in what it is given. */
export interface AgentProblem extends Pick<Problem, "message" | "help"> {
  /** Its file's settings, suppressions and baseline entries apply. */
  readonly place: OpaquePlace;
  readonly related?: readonly { readonly place: OpaquePlace; readonly label: string }[];
  /** What a baseline knows the problem by, within its file. The default is its message. */
  readonly item?: string;
}

export interface AgentsFound {
  readonly agents: readonly AgentSummary[];
  /** Every tool, even one that no agent is seen to get. */
  readonly tools: readonly ToolSummary[];
}

/** A rule about all the agents that a run finds. It needs no contract, and a host that reads one file skips it. */
export interface AgentRule<Options = Data> extends RuleInfo {
  readonly reads: readonly ["agents"];
  check(found: AgentsFound, context: Pick<RuleContext<Options>, "options">): Iterable<AgentProblem>;
}

export type AnyRule = Rule | TextRule | CallRule | AgentRule;

export const readsAgents = (rule: AnyRule): rule is AgentRule =>
  "reads" in rule && rule.reads.some((part) => part === "agents");

export const readsTable = (rule: AnyRule) => "reads" in rule && rule.reads.some((part) => part === "table");

export const needsSources = (rule: AnyRule) => "needsSources" in rule;

export const SCHEMA_RULE = "AC000";
/** The one rule that cannot be suppressed, baselined or turned down: its file was not checked. */
export const SYNTAX_RULE = "AC001";
export const TABLE_RULE = "AC905";
export const TESTS_RULE = "AC910";

/**
 * Gives a team's own rule its types. Pass the result to `lintFiles`, `lintText` or `createPlugin`.
 *
 * @example
 * const named = defineRule({
 *   id: "ACME1",
 *   name: "has-name",
 *   severity: "error",
 *   summary: "A contract has no name.",
 *   reads: ["name"],
 *   check: ({ name }) => (name ? [] : [{ path: [], message: "give the agent a name" }]),
 * });
 */
export function defineRule<const Reads extends keyof RuleInput, Options = Data>(
  rule: Rule<Reads, Options>,
): Rule;
/**
 * Gives a team's own rule about agents its types. Pass the result to `lintFiles`.
 *
 * @example
 * const noServers = defineRule({
 *   id: "ACME2",
 *   name: "no-servers",
 *   severity: "error",
 *   summary: "An agent has an MCP server.",
 *   reads: ["agents"],
 *   check: ({ agents }) =>
 *     agents.flatMap(({ servers }) => servers.map(({ place }) => ({ place, message: "use our own tools" }))),
 * });
 */
export function defineRule<Options = Data>(rule: AgentRule<Options>): AgentRule;
export function defineRule(rule: Rule | AgentRule): Rule | AgentRule {
  return rule;
}
