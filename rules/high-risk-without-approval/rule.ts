import { Coverage } from "../../src/contract/coverage.js";
import { allDeclarations } from "../../src/contract/declarations.js";
import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC201",
  name: "high-risk-without-approval",
  severity: "warning",
  summary: "A high-risk agent has no approval that guards anything.",
  page,
  reads: ["risk", "approvals", "permissions", "sideEffects"],

  *check(contract) {
    const { risk, approvals } = contract;
    if (risk !== "high" && risk !== "critical") return;
    // An approval in prose cannot be matched to an action, so it is given the benefit of the doubt.
    if (approvals.some(({ required, sentence }) => required && sentence)) return;
    const coverage = new Coverage(approvals);
    if (allDeclarations(contract).some((declaration) => coverage.covers(declaration))) return;
    yield {
      path: ["risk", "level"],
      item: `risk ${risk}`,
      message: `the risk is ${risk}, but no required approval guards a declared action`,
      help: "add an approval for the action that carries the risk",
    };
  },
});
