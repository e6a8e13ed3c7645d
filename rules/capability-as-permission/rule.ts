import { normalise } from "../../src/contract/names.js";
import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import page from "./README.md";

export default defineRule({
  id: "AC103",
  name: "capability-as-permission",
  severity: "warning",
  summary: "A capability is named like a permission, but grants nothing.",
  page,
  reads: ["capabilities"],

  *check({ capabilities }) {
    for (const { value, path } of capabilities) {
      const name = normalise(value);
      if (!/^(read|write|create|update|delete)_/.test(name)) continue;
      yield {
        path,
        item: name,
        message: `the capability ${quote(value)} is named like a permission, but capabilities neither grant nor limit`,
        help: "declare the access under permissions, and name the capability for what it achieves",
      };
    }
  },
});
