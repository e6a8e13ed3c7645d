import { pointer } from "../../src/base/data.js";
import { itemAt } from "../../src/check/item.js";
import { defineRule } from "../../src/check/rule.js";
import { isMisspelt } from "../../src/contract/ignored-keys.js";
import { validateGuardrails } from "../../src/contract/validate.js";
import page from "./README.md";

export default defineRule({
  id: "AC702",
  name: "malformed-guardrails",
  severity: "error",
  summary: "The enforcer would refuse these `guardrails`, although this version's schema lets them by.",
  page,
  reads: ["version", "ignoredKeys"],

  *check({ version, ignoredKeys }, { written: { root, gaps } }) {
    // In version 1.2 these are schema errors.
    if (version === "1.2") return;
    const unknown = new Set(gaps.map(({ path }) => pointer(path)));
    const misspelt = new Set(ignoredKeys.filter(isMisspelt).map(({ path }) => pointer(path)));
    for (const violation of validateGuardrails(root.value)) {
      if ((violation.at === "key" ? misspelt : unknown).has(pointer(violation.path))) continue;
      yield {
        ...violation,
        item: `${itemAt(root.value, violation.path)} ${violation.item}`,
        message: `${violation.message}, so the enforcer will not load this contract`,
      };
    }
  },
});
