import { groupByKeys } from "../../src/base/group.js";
import { quote } from "../../src/base/text/escape.js";
import { defineRule } from "../../src/check/rule.js";
import { Policy } from "../../src/contract/policy.js";
import { describeEffect, mostHarmful } from "../../src/agents/effect.js";
import page from "./README.md";

export default defineRule({
  id: "AC904",
  name: "understated-tool",
  severity: "warning",
  summary: "A tool that changes things is bound to a mere permission.",
  page,
  reads: ["table", "permissions", "sideEffects"],
  needsSources: true,

  *check({ table, permissions, sideEffects }, { sources }) {
    const changing =
      sources?.tools.filter(({ effect }) => effect === "write" || effect === "destructive") ?? [];
    if (changing.length === 0) return;
    const byName = groupByKeys(changing, ({ name }) => [name]);
    const policy = new Policy({ permissions, sideEffects, constraints: [], approvals: [] });
    for (const { tool: name, action } of table.bindings) {
      const namesakes = byName.get(name);
      if (!namesakes || !action || policy.actionNamed(action.value)?.type !== "permission") continue;
      const tool = mostHarmful(namesakes);
      yield {
        path: action.path,
        item: `${name}: ${action.value}`,
        message: `the tool ${quote(name)} is bound to the permission ${quote(action.value)}, but ${describeEffect(tool)}`,
        related: [{ ...tool.in, label: "the tool is here" }],
        help: "bind it to a side effect, so that a budget counts its calls",
      };
    }
  },
});
