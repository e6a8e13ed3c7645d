import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC810",
  name: "provisional-contract",
  severity: "warning",
  summary: "The contract is a draft, which an enforcer in full mode refuses.",
  page,
  reads: ["provisional"],

  *check({ provisional }) {
    if (!provisional) return;
    yield {
      path: ["provisional"],
      message: "this contract is a draft, and an enforcer in full mode refuses to load it",
      help: "once a person has reviewed it, remove provisional",
    };
  },
});
