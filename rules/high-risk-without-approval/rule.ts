import { Coverage } from "../../src/contract/coverage.js";
import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC201",
  name: "high-risk-without-approval",
  severity: "warning",
  summary: "A high-risk agent has no approval that guards anything.",
  page,
  reads: ["risk", "approvals", "permissions", "sideEffects"],

  *check({ risk, approvals, permissions, sideEffects }) {
    if (risk !== "high" && risk !== "critical") return;
    if (approvals.some(({ required, sentence }) => required && sentence)) return;
    const coverage = new Coverage(approvals);
    if (
      [...permissions.declared, ...sideEffects.declared].some((declaration) => coverage.covers(declaration))
    )
      return;
    yield {
      path: ["risk", "level"],
      item: `risk ${risk}`,
      message: `the risk is ${risk}, but no required approval guards a declared action`,
      help: "add an approval for the action that carries the risk",
    };
  },
});
