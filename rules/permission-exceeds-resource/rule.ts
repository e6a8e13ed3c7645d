import { NameIndex } from "../../src/contract/name-index.js";
import { accessLevel, changesThings, READ_ONLY } from "../../src/contract/names.js";
import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import page from "./README.md";

const isReadOnly = (access = "") => accessLevel(access) === READ_ONLY;

export default defineRule({
  id: "AC111",
  name: "permission-exceeds-resource",
  severity: "warning",
  summary: "A permission changes a resource that is declared read-only.",
  page,
  reads: ["permissions", "resources"],

  *check({ permissions, resources }) {
    const writable = new Set(resources.filter(({ access }) => !isReadOnly(access)).map(({ name }) => name));
    const named = new NameIndex(resources, ({ name }) => name);
    for (const permission of permissions.declared) {
      const { name, resource = "", path } = permission;
      // The longest matching name decides, so `db:drafts` can be writable while `db` is read-only.
      const [entry] = named.closest(resource);
      if (!entry || writable.has(entry.name) || !changesThings(permission)) continue;
      yield {
        path,
        item: name,
        message: `${quote(name)} changes things, but the resource ${quote(entry.name)} is read-only`,
        help: "drop the action, or widen the resource's access",
      };
    }
  },
});
