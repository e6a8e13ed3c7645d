import { quote } from "../../src/base/text/escape.js";
import { didYouMean, suggester } from "../../src/base/text/nearest.js";
import { defineRule } from "../../src/check/rule.js";
import page from "./README.md";

export default defineRule({
  id: "AC902",
  name: "missing-tool",
  severity: "warning",
  summary: "The table binds a tool that the contract's sources do not have.",
  page,
  reads: ["table"],
  needsSources: true,

  *check({ table }, { sources }) {
    // The tool may be among those that could not be seen.
    if (!sources || sources.open.length > 0 || sources.unmatched.size > 0) return;
    const found = new Set(sources.tools.map(({ name }) => name));
    const listed = new Set(table.bindings.map(({ tool }) => tool));
    const nearest = suggester([...found].filter((name) => !listed.has(name)));
    for (const { tool, action, path } of table.bindings) {
      if (!action || found.has(tool)) continue;
      const meant = nearest(tool);
      yield {
        path,
        at: "key",
        item: tool,
        message: `the tool ${quote(tool)} is bound, but the sources do not have it`,
        help: didYouMean(meant) ?? "remove its row, or add the place that defines it to sources",
      };
    }
  },
});
