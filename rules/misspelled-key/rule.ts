import { pointer } from "../../src/base/data.js";
import { defineRule } from "../../src/check/rule.js";
import { misspeltKeys } from "../../src/contract/ignored-keys.js";
import page from "./README.md";

export default defineRule({
  id: "AC002",
  name: "misspelled-key",
  severity: "error",
  summary: "A key is nearly a known one, or a control stands where nothing reads it.",
  page,
  reads: ["ignoredKeys"],

  *check(contract, { written: { violations } }) {
    const reported = new Set(violations.filter(({ at }) => at === "key").map(({ path }) => pointer(path)));
    for (const { path, message, help, meant } of misspeltKeys(contract)) {
      if (reported.has(pointer(path))) continue;
      yield { path, at: "key", message, help, suggestion: meant ? { path, renameTo: meant } : undefined };
    }
  },
});
