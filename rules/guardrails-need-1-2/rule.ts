import { defineRule } from "../../src/check/rule.js";
import { valueAt } from "../../src/base/data.js";
import page from "./README.md";

export default defineRule({
  id: "AC701",
  name: "guardrails-need-1-2",
  severity: "warning",
  summary: "`guardrails` appears in a version whose schema does not check it.",
  page,
  reads: ["version"],

  *check({ version }, { written: { root } }) {
    // Read as written: the section is left out of the contract just when it is malformed.
    if (version === "1.2" || valueAt(root.value, ["guardrails"]) === undefined) return;
    yield {
      path: ["guardrails"],
      at: "key",
      message: `guardrails belong to version 1.2, and the schema of version ${version} does not check them`,
      help: "set the version to 1.2",
    };
  },
});
