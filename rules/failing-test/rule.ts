import { defineRule } from "../../src/check/rule.js";
import { failingTests } from "../../src/contract/table/tests.js";
import page from "./README.md";

export default defineRule({
  id: "AC910",
  name: "failing-test",
  severity: "error",
  summary: "The contract answers one of its own tests otherwise than the test expects.",
  page,
  reads: ["table", "permissions", "sideEffects", "approvals", "constraints", "provisional"],

  *check(contract) {
    for (const { test, message } of failingTests(contract)) {
      const { tool, args, user, expect, path } = test;
      yield {
        path: [...path, "expect"],
        item: `${tool} ${JSON.stringify([args, user])} ${expect}`,
        message,
        help: "change the contract or, if this answer is now the right one, the test",
      };
    }
  },
});
