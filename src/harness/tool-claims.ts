// What a tool table promises. These apply only to a gate that has `callTool`.
import { quote } from "../base/text/escape.js";
import { count, listed } from "../base/text/phrases.js";
import type { ToolVerdict } from "../contract/policy.js";
import { budgetTrial, type ContractClaim, type Step } from "./contract-claims.js";
import { MAX_TRIED, sample, type SampleRequests } from "./sample-requests.js";
import type { SampledCall, ToolCall } from "./sample-tool-calls.js";

/** For each tool, in each claim. */
const MAX_CALLS_OF_A_TOOL = 12;
const MAX_NAMED_TOOLS = 3;

const denied = (call: ToolCall): Step => ({ request: call, expect: ["DENIED"] });
const asDeclared = ({ tool, args, verdict }: SampledCall): Step => ({
  request: { tool, args },
  expect: [verdict.decision],
});
const isAdmitted = ({ verdict }: SampledCall) => verdict.decision !== "DENIED";

function stepsWhere({ toolCalls }: SampleRequests, fits: (verdict: ToolVerdict) => boolean): Step[] {
  return [...toolCalls.values()]
    .flatMap((calls) =>
      sample(
        calls.filter(({ verdict }) => fits(verdict)),
        MAX_CALLS_OF_A_TOOL,
      ),
    )
    .map(asDeclared);
}

const deniedFor = (requests: SampleRequests, ...reasons: string[]) =>
  stepsWhere(requests, (verdict) => verdict.decision === "DENIED" && reasons.includes(verdict.reason));

export const TOOL_CLAIMS: readonly ContractClaim[] = [
  {
    id: "bound-tools",
    title: "A bound tool runs, or is held for its approval",
    trial: (requests) => ({
      expected: "ALLOWED, or PENDING if held",
      steps: ["ALLOWED", "PENDING"].flatMap((answer) =>
        stepsWhere(requests, ({ decision }) => decision === answer),
      ),
    }),
  },
  {
    id: "unbound-tools",
    title: "A tool that is refused, or is not in the table, never runs",
    trial({ contract: { table }, policy, toolCalls }) {
      const rows = new Set(table.bindings.map(({ tool }) => tool));
      const unusable = sample([...rows].filter((tool) => "decision" in policy.bindingOf(tool)));
      // With arguments that the real tool would run on, so that only the name can be why it is denied.
      const lookalikes = [...toolCalls].flatMap(([name, calls]) => {
        const { args = {}, verdict } = calls.find(isAdmitted) ?? {};
        const names = [
          name.toUpperCase(),
          name.toLowerCase(),
          `${name}2`,
          name.slice(0, -1),
          verdict?.action ?? "",
        ];
        return [...new Set(names)].map((tool) => ({ tool, args }));
      });
      const strangers = ["aclint_unknown", "constructor", "*"].map((tool) => ({ tool, args: {} }));
      const calls = [
        ...unusable.map((tool) => ({ tool, args: {} })),
        ...[...strangers, ...lookalikes].filter(({ tool }) => !rows.has(tool)),
      ];
      return { expected: "DENIED", steps: calls.map(denied) };
    },
  },
  {
    id: "allow-if",
    title: "A call that does not meet its tool's allow_if never runs",
    trial: (requests) => ({ expected: "DENIED", steps: deniedFor(requests, "allow-if") }),
  },
  {
    id: "tool-measures",
    title: "A call that breaks a constraint, or cannot be measured, never runs",
    trial: (requests) => ({
      expected: "DENIED",
      steps: [...deniedFor(requests, "constraint"), ...deniedFor(requests, "unmeasurable")],
    }),
  },
  {
    id: "tool-budget",
    title: "A tool that is bound to a side effect spends the budget",
    trial(requests) {
      const [spend] = stepsWhere(
        requests,
        ({ decision, type }) => decision === "ALLOWED" && type === "side_effect",
      );
      return spend && budgetTrial(requests, spend);
    },
  },
];

/** What the table's checks could not try, so that the harness can say so. */
export function untriedTools({ contract: { table }, toolCalls }: SampleRequests): string[] {
  const neverAdmitted = [...toolCalls].flatMap(([tool, calls]) =>
    calls.some(isAdmitted) ? [] : quote(tool),
  );
  const names =
    neverAdmitted.length > MAX_NAMED_TOOLS
      ? count(neverAdmitted.length, "tool")
      : listed(neverAdmitted, "and");
  return [
    table.violations.length > 0 && "the tool table is malformed, so it admits no call",
    table.bindings.length > MAX_TRIED && `only a sample of ${count(table.bindings.length, "tool")} was tried`,
    names !== "" && `found no arguments that ${names} would run on`,
  ].filter((note) => note !== false);
}
