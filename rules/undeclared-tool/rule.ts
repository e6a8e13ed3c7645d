import { groupByKeys } from "../../src/base/group.js";
import { quote, shorten } from "../../src/base/text/escape.js";
import { defineRule } from "../../src/check/rule.js";
import { TABLE_KEY } from "../../src/contract/model.js";
import { read } from "../../src/contract/read.js";
import { actionFor, keyOf, resourceFor } from "../../src/agents/action-names.js";
import { describeEffect, mostHarmful } from "../../src/agents/effect.js";
import page from "./README.md";

export default defineRule({
  id: "AC901",
  name: "undeclared-tool",
  severity: "error",
  summary: "A tool in the contract's sources is not in its tool table.",
  page,
  reads: ["table"],
  needsSources: true,

  *check({ table }, { sources, written: { root } }) {
    const bound = new Set(table.bindings.map(({ tool }) => tool));
    const unbound = sources?.tools.filter(({ name }) => !bound.has(name)) ?? [];
    if (unbound.length === 0) return;

    // Only the wording needs these, so the rule still runs when they are invalid or not known.
    const { name: agent, permissions, sideEffects } = read(root.value);
    const taken = new Set([...permissions.declared, ...sideEffects.declared].map(({ name }) => name));
    const resource = resourceFor(agent);
    for (const [name, namesakes] of groupByKeys(unbound, (tool) => [tool.name])) {
      const tool = mostHarmful(namesakes);
      const action = actionFor(resource, name, taken);
      taken.add(action);
      const section = tool.effect === "read" ? "permissions" : "side_effects";
      const key = keyOf(shorten(name));
      yield {
        in: tool.in,
        path: [TABLE_KEY, "tools"],
        item: name,
        otherItem: tool.writtenName,
        message: `the tool ${quote(name)} is not in the contract${agent === undefined ? "" : ` of ${shorten(agent)}`}`,
        related: [{ path: [TABLE_KEY, "tools"], at: "key", label: "its tools are listed here" }],
        help: `${describeEffect(tool)}; add \`${action}\` to ${section} and \`${key}: ${action}\` to the tools, or refuse it with \`${key}: false\``,
      };
    }
  },
});
