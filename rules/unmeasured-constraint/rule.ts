import { quote } from "../../src/base/text/escape.js";
import { defineRule } from "../../src/check/rule.js";
import { hasBound } from "../../src/contract/measures.js";
import page from "./README.md";

export default defineRule({
  id: "AC907",
  name: "unmeasured-constraint",
  severity: "warning",
  summary: "No tool's `measures` names a constraint, so a call can escape it.",
  page,
  reads: ["table", "constraints"],

  *check({ table, constraints }) {
    if (!table.declared || table.violations.length > 0) return;
    const settled = new Set(table.bindings.flatMap(({ measures }) => measures.map(({ type }) => type)));
    for (const { type, path } of constraints.filter(hasBound)) {
      if (settled.has(type)) continue;
      settled.add(type);
      yield {
        path: [...path, "type"],
        item: type,
        message: `no tool measures ${quote(type)}, so a call escapes this constraint unless it has an argument of that name`,
        help: `add measures to the tools that it should bind, with CEL over their arguments under ${quote(type)}`,
      };
    }
  },
});
