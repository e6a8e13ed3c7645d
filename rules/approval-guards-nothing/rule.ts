import { unusedApprovals } from "../../src/contract/coverage.js";
import { allDeclarations } from "../../src/contract/declarations.js";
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

  *check(contract) {
    // AC113 reports sentences, and entries that name no action.
    const unused = unusedApprovals(contract).filter(({ sentence, action }) => !sentence && action);
    if (unused.length === 0) return;
    const names = allDeclarations(contract)
      .filter(({ sentence }) => !sentence)
      .flatMap(({ name, action }) => [name, action]);
    const nearest = suggester([...new Set(names)]);
    for (const { action, path } of unused) {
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
