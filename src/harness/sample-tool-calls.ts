// The tool calls that a contract's table gives rise to, each with the contract's answer.
import type { Data } from "../base/data.js";
import type { Constraint } from "../contract/model.js";
import type { BoundTool, Policy, ToolVerdict } from "../contract/policy.js";
import { fingerprint } from "../enforce/calls/snapshot.js";
import {
  addCandidates,
  addCandidatesFrom,
  type Candidates,
  combinations,
  variations,
} from "./sample-arguments.js";

export interface ToolCall {
  readonly tool: string;
  readonly args: Data;
}

export interface SampledCall extends ToolCall {
  readonly verdict: ToolVerdict;
}

export function edgesOf({ minimum, maximum, allowed }: Constraint): {
  within: unknown[];
  outside: unknown[];
} {
  // Adding 1 to a vast number would not change it.
  const step = (bound: number) => Math.max(1, Math.abs(bound) * Number.EPSILON);
  const bounds = [minimum, maximum].filter((bound) => bound !== undefined);
  const outside = [
    minimum === undefined ? [] : minimum - step(minimum),
    maximum === undefined ? [] : maximum + step(maximum),
    bounds.length > 0 ? NaN : [],
    allowed ? "aclint-not-allowed" : [],
  ];
  return { within: [...bounds, ...(allowed?.slice(0, 1) ?? [])], outside: outside.flat() };
}

/**
 * One call that the contract admits, if one can be found, and the calls that differ from it in one argument.
 * `constraints` is by type.
 */
export function callsOf(
  { binding, declarations }: BoundTool,
  constraints: ReadonlyMap<string, readonly Constraint[]>,
  policy: Policy,
): SampledCall[] {
  const { tool, allowIf, measures } = binding;
  const edges = (type: string) =>
    (constraints.get(type) ?? []).flatMap((one) => Object.values(edgesOf(one)).flat());
  const candidates: Candidates = new Map();
  if (allowIf) addCandidatesFrom(candidates, allowIf.value, "test");
  for (const { type, value } of measures) addCandidatesFrom(candidates, value, "measure", edges(type));
  for (const { condition } of policy.approvalsOf(declarations)) {
    if (condition !== undefined) addCandidatesFrom(candidates, condition, "test");
  }

  let base: Data | undefined;
  for (const args of combinations(candidates)) {
    base ??= args;
    if (policy.decideTool(tool, args).decision === "DENIED") continue;
    base = args;
    break;
  }
  // These bind only a call that has an argument of their name, so the first call needs none.
  const measured = new Set(measures.map(({ type }) => type));
  for (const type of constraints.keys()) {
    if (!measured.has(type)) addCandidates(candidates, [type], edges(type));
  }
  const all = [base ?? {}, ...variations(base ?? {}, candidates)];
  const distinct = new Map(all.map((args) => [fingerprint(args), args]));
  return [...distinct.values()].map((args) => ({ tool, args, verdict: policy.decideTool(tool, args) }));
}
