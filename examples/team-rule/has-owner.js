import { defineRule } from "aclint";

export const hasOwner = defineRule({
  id: "ACME001",
  name: "has-owner",
  severity: "error",
  summary: "An agent with side effects names the team that owns it.",
  reads: ["sideEffects", "data"],
  *check({ sideEffects, data }) {
    if (sideEffects.declared.length === 0 || typeof data["x-owner"] === "string") return;
    yield { path: ["side_effects"], at: "key", message: "this agent has side effects, but no x-owner" };
  },
});
