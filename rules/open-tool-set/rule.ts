import { defineRule } from "../../src/check/rule.js";
import { TABLE_KEY } from "../../src/contract/model.js";
import { gatewayOf } from "../../src/agents/gateway.js";
import page from "./README.md";

export default defineRule({
  id: "AC903",
  name: "open-tool-set",
  severity: "warning",
  summary: "The contract's sources have a place where the set of tools cannot be known.",
  page,
  reads: ["table"],
  needsSources: true,

  *check(_, { sources }) {
    for (const { in: place, key, reason, server } of sources?.open ?? []) {
      if (server && gatewayOf(server)) continue;
      const remedy = server?.command === undefined ? "" : "start the server through `aclint mcp run`, or ";
      yield {
        in: place,
        path: [TABLE_KEY, "sources"],
        item: key,
        message: `the contract may lack tools, because ${reason}`,
        related: [{ path: [TABLE_KEY, "sources"], at: "key", label: "found through these sources" }],
        help: `${remedy}check what it offers, and accept it with a suppression or the baseline`,
      };
    }
  },
});
