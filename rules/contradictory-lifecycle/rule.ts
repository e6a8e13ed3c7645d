import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC310",
  name: "contradictory-lifecycle",
  severity: "warning",
  summary: "The lifecycle's mode contradicts its other fields.",
  page,
  reads: ["lifecycle"],

  *check({ lifecycle: { mode, initiation, idleBehavior } }) {
    const onRequest = mode === "request-response";
    if (onRequest && idleBehavior?.trim()) {
      yield {
        path: ["lifecycle", "idle_behavior"],
        at: "key",
        message: "a request-response agent does not run between requests, so it has no idle behaviour",
        help: "remove idle_behavior, or set the mode to persistent",
      };
    }
    const startsUnasked = initiation === "self" || initiation === "schedule";
    if ((onRequest && startsUnasked) || (mode === "scheduled" && initiation === "human-only")) {
      yield {
        path: ["lifecycle", "initiation"],
        item: `${mode} ${initiation}`,
        message: `the mode is ${mode}, which contradicts the initiation ${initiation}`,
        help: onRequest
          ? `an agent that starts unasked is ${initiation === "self" ? "persistent" : "scheduled"}`
          : "a scheduled agent's initiation is schedule",
      };
    }
  },
});
