import { itemAt } from "../../src/check/item.js";
import { defineRule } from "../../src/check/rule.js";
import { describe } from "../../src/base/schema/violations.js";
import { reach } from "../../src/base/source/locate.js";
import page from "./README.md";

export default defineRule({
  id: "AC000",
  name: "schema",
  severity: "error",
  summary: "The contract breaks the schema of its version.",
  page,
  reads: [],

  *check(_, { written: { root, violations } }) {
    for (const violation of violations) {
      const { node, exact } = reach(root, violation.path);
      const item = `${itemAt(root.value, violation.path)} ${violation.item}`.trim();
      const misread = exact && violation.at !== "key" && node.otherReading;
      if (!misread) yield { ...violation, item };
      else if (typeof node.value !== "string")
        yield {
          ...violation,
          item,
          help: `YAML 1.1 reads this as ${describe(node.value)}; quote it if it is text`,
        };
      else
        yield {
          ...violation,
          item,
          help: `YAML 1.1 reads this as text; quote it, or write ${String(misread.value)}`,
        };
    }
  },
});
