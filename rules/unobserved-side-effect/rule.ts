import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC601",
  name: "unobserved-side-effect",
  severity: "warning",
  summary: "The agent has side effects, and records nothing.",
  page,
  reads: ["sideEffects", "observability"],

  *check({ sideEffects, observability: { declared, level, path } }) {
    if (sideEffects.declared.length === 0 || level !== "none") return;
    yield {
      ...(declared ? { path } : { path: ["side_effects"], at: "key" }),
      item: "observability",
      message: `the agent has side effects, but ${declared ? "its observability records nothing" : "declares no observability"}`,
      help: "say what is recorded, such as observability: {level: audit}",
    };
  },
});
