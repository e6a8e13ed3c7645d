import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC312",
  name: "unsafe-retry",
  severity: "warning",
  summary: "The agent retries on failure, although its side effects are not safe to repeat.",
  page,
  reads: ["recovery", "replay", "sideEffects"],

  *check({ recovery, replay, sideEffects }) {
    if (recovery?.value !== "retry" || sideEffects.declared.length === 0) return;
    if (!replay || !/^(non[ _-]idempotent|prohibited)$/.test(replay.value)) return;
    yield {
      path: recovery.path,
      item: "retry",
      message: `recovery is retry, but replay is ${replay.value}: a retry can repeat a side effect`,
      help: "make the side effects idempotent, or recover by stop, rollback or human_escalation",
    };
  },
});
