import { NameIndex } from "../../src/contract/name-index.js";
import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import { didYouMean, suggester } from "../../src/base/text/nearest.js";
import page from "./README.md";

export default defineRule({
  id: "AC102",
  name: "side-effect-without-permission",
  severity: "warning",
  summary: "A side effect changes a resource on which the agent has no permission.",
  page,
  reads: ["permissions", "sideEffects", "table"],

  *check({ permissions, sideEffects, table }) {
    const bound = new Set(table.bindings.flatMap(({ action }) => action?.value ?? []));
    const permitted = new NameIndex(permissions.declared, ({ resource }) => resource);
    const nearest = suggester(permissions.declared.flatMap(({ resource }) => resource ?? []));
    for (const { name, shortName = name, resource, resourcePath } of sideEffects.declared) {
      if (bound.has(name) || bound.has(shortName)) continue;
      if (resource === undefined || permitted.hasRelated(resource)) continue;
      yield {
        path: resourcePath,
        item: name,
        message: `the side effect ${quote(name)} changes ${quote(resource)}, on which no permission is declared`,
        help: didYouMean(nearest(resource)) ?? "add the permission that it needs, or drop the side effect",
      };
    }
  },
});
