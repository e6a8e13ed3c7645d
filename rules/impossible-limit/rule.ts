import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import page from "./README.md";

export default defineRule({
  id: "AC710",
  name: "impossible-limit",
  severity: "error",
  summary: "A limit can never be met, or measures nothing.",
  page,
  reads: ["constraints", "guardrails"],

  *check({ constraints, guardrails }) {
    for (const { type, minimum = -Infinity, maximum = Infinity, path } of constraints) {
      if (!(minimum > maximum)) continue;
      yield {
        path: [...path, "minimum"],
        item: type,
        message: `the minimum of ${quote(type)}, ${minimum}, is above its maximum, ${maximum}, so no value is allowed`,
        help: "swap them, or correct one",
      };
    }
    if (guardrails.budget?.windowMs === 0) {
      yield {
        path: ["guardrails", "budgets", "window"],
        message: "a budget window of zero counts nothing",
        help: "give it a length, such as 1h; the enforcer refuses to load this",
      };
    }
  },
});
