import { idleApprovals } from "../../src/contract/coverage.js";
import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import { didYouMean, suggester } from "../../src/base/text/nearest.js";
import page from "./README.md";

export default defineRule({
  id: "AC210",
  name: "approval-guards-nothing",
  severity: "warning",
  summary: "A required approval names no declared action.",
  page,
  reads: ["approvals", "permissions", "sideEffects"],

  *check({ approvals, permissions, sideEffects }) {
    const declarations = [...permissions.declared, ...sideEffects.declared];
    // Sentences, and entries that name nothing, are AC113's.
    const idle = idleApprovals(approvals, declarations).filter(({ sentence, action }) => !sentence && action);
    if (idle.length === 0) return;
    const names = declarations
      .filter(({ sentence }) => !sentence)
      .flatMap(({ name, action }) => [name, action]);
    const nearest = suggester([...new Set(names)]);
    for (const { action, path } of idle) {
      const meant = nearest(action);
      yield {
        path,
        item: action,
        message: `the approval for ${quote(action)} covers no permission or side effect, so it guards nothing`,
        help: didYouMean(meant) ?? "name a declared action, or declare this one",
        suggestion: meant === undefined ? undefined : { path, set: meant },
      };
    }
  },
});
