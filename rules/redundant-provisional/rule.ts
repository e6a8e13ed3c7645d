import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC801",
  name: "redundant-provisional",
  severity: "warning",
  summary: "`provisional: false` says only what its absence says.",
  page,
  reads: ["provisional"],

  *check({ provisional }) {
    if (provisional !== false) return;
    const path = ["provisional"];
    yield {
      path,
      at: "key",
      message: "provisional: false is the default",
      help: "remove it",
      fix: { path, remove: true },
    };
  },
});
