import { wordsOf } from "../../src/contract/names.js";
import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC313",
  name: "unbounded-autonomy",
  severity: "warning",
  summary: "An agent that acts unasked has side effects, and no limit on how many.",
  page,
  reads: ["lifecycle", "sideEffects", "guardrails", "constraints"],

  *check({ lifecycle: { mode, initiation }, sideEffects, guardrails, constraints }) {
    const persistent = mode === "persistent";
    if ((!persistent && initiation !== "self") || sideEffects.declared.length === 0) return;
    if (guardrails.callsPerMinute !== undefined || guardrails.budget) return;
    if (constraints.some(({ type }) => wordsOf(type).join(" ") === "rate limit")) return;
    yield {
      path: ["lifecycle", persistent ? "mode" : "initiation"],
      item: "lifecycle",
      message: `this ${persistent ? "persistent" : "self-initiating"} agent has side effects, but no rate limit or budget`,
      help: "add guardrails.rate_limit or guardrails.budgets (version 1.2)",
    };
  },
});
