import { quote } from "../../src/base/text/escape.js";
import { defineRule } from "../../src/check/rule.js";
import { constantAnswerOf } from "../../src/contract/condition.js";
import page from "./README.md";

export default defineRule({
  id: "AC214",
  name: "constant-condition",
  severity: "warning",
  summary: "A `condition` or an `allow_if` gives the same answer whatever the arguments' values.",
  page,
  reads: ["approvals", "table"],

  *check({ approvals, table }) {
    for (const { action, required, condition, entryPath } of approvals) {
      // A bare `true` holds every call, and plainly says so.
      if (!required || condition === undefined || condition.trim() === "true") continue;
      const answer = constantAnswerOf(condition);
      if (answer === undefined) continue;
      yield {
        path: [...entryPath, "condition"],
        item: `${action} if ${condition}`,
        message: `the condition ${quote(condition)} is ${answer ? "never false, so it holds every call" : "never true, so the approval guards nothing"}`,
        help: `correct the test, or ${answer ? "remove the condition" : "say so with required: false"}`,
      };
    }
    for (const { tool, allowIf } of table.bindings) {
      const answer = allowIf && constantAnswerOf(allowIf.value);
      if (!allowIf || answer === undefined) continue;
      yield {
        path: allowIf.path,
        item: `${tool} allow_if ${allowIf.value}`,
        message: `${quote(allowIf.value)} is ${answer ? "never false, so it rules out no value" : `never true, so every call of ${quote(tool)} is denied`}`,
        help: `correct the test, or ${answer ? "remove allow_if" : "bind the tool to false"}`,
      };
    }
  },
});
