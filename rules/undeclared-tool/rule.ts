import { quote, shorten } from "../../src/base/text/escape.js";
import { defineRule } from "../../src/check/rule.js";
import { TABLE_KEY } from "../../src/contract/model.js";
import { read } from "../../src/contract/read.js";
import { yamlScalar } from "../../src/base/source/scalars.js";
import { describeEffect } from "../../src/agents/effect.js";
import { proposalsFor } from "../../src/agents/proposals.js";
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
    if (!sources || sources.tools.every(({ name }) => bound.has(name))) return;

    // Only the wording needs the rest, so the rule still runs when that is invalid or not known.
    const contract = read(root.value);
    const agent = contract.name;
    for (const { tool, action, needsApproval, isDeclared, isHeld } of proposalsFor(sources.tools, contract)) {
      const { name, effect } = tool;
      const key = yamlScalar(shorten(name));
      const sections = [
        ...(isDeclared ? [] : [effect === "read" ? "permissions" : "side_effects"]),
        ...(needsApproval && !isHeld ? ["approvals"] : []),
      ];
      const declare = sections.length > 0 ? `\`${action}\` to ${sections.join(" and ")}, and ` : "";
      yield {
        in: tool.in,
        path: [TABLE_KEY, "tools"],
        item: name,
        otherItem: tool.writtenName,
        message: `the tool ${quote(name)} is not in the contract${agent === undefined ? "" : ` of ${shorten(agent)}`}`,
        related: [{ path: [TABLE_KEY, "tools"], at: "key", label: "its tools are listed here" }],
        help: `${describeEffect(tool)}; \`aclint init --update\` adds ${declare}\`${key}: ${action}\` to the tools; or refuse it with \`${key}: false\``,
      };
    }
  },
});
