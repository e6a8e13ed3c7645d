import { NameIndex } from "../../src/contract/name-index.js";
import { allDeclarations } from "../../src/contract/declarations.js";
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

  *check(contract) {
    const { resources } = contract;
    if (resources.length === 0) return;
    const names = resources.map(({ name }) => name);
    const declared = new NameIndex(names, (name) => name);
    const nearest = suggester(names);
    const reported = new Set<string>();
    for (const { resource, resourcePath: path } of allDeclarations(contract)) {
      if (resource === undefined || declared.hasRelated(resource)) continue;
      // A missing resource is reported once, however many declarations use it.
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
