import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC311",
  name: "missing-lifecycle",
  severity: "note",
  summary: "A contract of version 1.1 or later has no `lifecycle`.",
  page,
  reads: ["version", "lifecycle"],

  *check({ version, lifecycle }) {
    if (version === "1" || lifecycle.declared) return;
    yield {
      path: ["version"],
      item: "lifecycle",
      message: "there is no lifecycle, so the defaults apply: request-response, human-only, stateless",
      help: "add a lifecycle, so that reviewers see when the agent runs",
    };
  },
});
