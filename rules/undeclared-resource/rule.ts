import { NameIndex } from "../../src/contract/name-index.js";
import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import { didYouMean, suggester } from "../../src/base/text/nearest.js";
import page from "./README.md";

export default defineRule({
  id: "AC112",
  name: "undeclared-resource",
  severity: "warning",
  summary: "A permission or side effect is on a resource that `resources` does not list.",
  page,
  reads: ["resources", "permissions", "sideEffects"],

  *check({ resources, permissions, sideEffects }) {
    if (resources.length === 0) return;
    const names = resources.map(({ name }) => name);
    const declared = new NameIndex(names, (name) => name);
    const nearest = suggester(names);
    const reported = new Set<string>();
    for (const { resource, resourcePath: path } of [...permissions.declared, ...sideEffects.declared]) {
      if (resource === undefined || declared.hasRelated(resource)) continue;
      // One missing entry is one mistake, however many declarations lean on it.
      const [root = ""] = resource.split(":", 1);
      const item = declared.hasRelated(root) ? resource : root;
      if (reported.has(item)) continue;
      reported.add(item);
      const meant = nearest(item);
      const rewritable = meant !== undefined && item === resource && path.at(-1) === "resource";
      yield {
        path,
        item,
        message: `${quote(item)} is not listed under resources`,
        help: didYouMean(meant) ?? "list it there, or use the name that it has there",
        suggestion: rewritable ? { path, set: meant } : undefined,
      };
    }
  },
});
