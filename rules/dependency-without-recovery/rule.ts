import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import page from "./README.md";

export default defineRule({
  id: "AC401",
  name: "dependency-without-recovery",
  severity: "warning",
  summary: "The agent needs a dependency, but does not say what happens when it fails.",
  page,
  reads: ["dependencies", "recovery"],

  *check({ dependencies, recovery }) {
    const needed = dependencies.find(({ required }) => required);
    if (!needed || (recovery && recovery.value !== "none" && recovery.value !== "")) return;
    yield {
      path: recovery?.path ?? needed.path,
      item: "recovery",
      message: `the agent depends on ${quote(needed.value)}, but has no recovery for when that fails`,
      help: "set a recovery strategy: stop, retry, rollback, human_escalation or fallback",
    };
  },
});
