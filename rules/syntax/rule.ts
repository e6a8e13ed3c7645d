import type { TextRule } from "../../src/check/rule.js";
import page from "./README.md";

export default {
  id: "AC001",
  name: "syntax",
  severity: "error",
  summary: "The file cannot be read: bad YAML or JSON, a duplicate key, or a limit passed.",
  page,
  checkText: ({ faults }) => faults,
} satisfies TextRule;
