import { quote } from "../../src/base/text/escape.js";
import { defineRule, type Problem } from "../../src/check/rule.js";
import type { Use } from "../../src/contract/cel/check.js";
import { backtrackingPatternsIn } from "../../src/contract/condition.js";
import type { Stated } from "../../src/contract/model.js";
import page from "./README.md";

function* problemsIn({ value, path }: Stated<string>, use: Use, owner: string): Generator<Problem> {
  for (const pattern of backtrackingPatternsIn(value, use)) {
    yield {
      path,
      item: `${owner} matches ${pattern}`,
      message: `RE2 does not accept the pattern ${quote(pattern)}, so it runs on JavaScript's engine, where one argument can make it backtrack and block the process`,
      help: "write it for RE2, which has no lookaround or backreference: `!name.matches(…)` can stand for `(?!…)`",
    };
  }
}

export default defineRule({
  id: "AC213",
  name: "backtracking-pattern",
  severity: "warning",
  summary: "A pattern is not RE2, so matching it can take exponential time.",
  page,
  reads: ["approvals", "table"],

  *check({ approvals, table }) {
    for (const { action, required, condition, entryPath } of approvals) {
      if (required && condition !== undefined)
        yield* problemsIn({ value: condition, path: [...entryPath, "condition"] }, "test", action);
    }
    for (const { tool, allowIf, measures } of table.bindings) {
      if (allowIf) yield* problemsIn(allowIf, "test", tool);
      for (const measure of measures) yield* problemsIn(measure, "measure", tool);
    }
  },
});
