import { NameIndex } from "../../src/contract/name-index.js";
import { changesThings } from "../../src/contract/names.js";
import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import page from "./README.md";

export default defineRule({
  id: "AC101",
  name: "write-without-side-effect",
  severity: "warning",
  summary: "A permission changes things, but no side effect accounts for it.",
  page,
  reads: ["permissions", "sideEffects"],

  *check({ permissions, sideEffects: { declared: effects } }) {
    // A side effect that names no resource could account for any permission.
    if (effects.some(({ resource }) => resource === undefined)) return;
    const affected = new NameIndex(effects, ({ resource }) => resource);
    for (const permission of permissions.declared) {
      const { name, resource = "", path } = permission;
      if (!changesThings(permission) || affected.hasRelated(resource)) continue;
      yield {
        path,
        item: name,
        message: `${quote(name)} changes things, but no side effect on ${quote(resource)} is declared`,
        help: "say what it changes under side_effects, or drop the permission",
      };
    }
  },
});
