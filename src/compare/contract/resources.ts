import { groupByKeys } from "../../base/group.js";
import type { Contract, Resource } from "../../contract/model.js";
import { accessLevel } from "../../contract/names.js";
import { type Difference, rising, split } from "../change.js";
import { flattened, fromTo, named } from "../wording.js";

export function* compareResources(before: Contract, after: Contract): Generator<Difference> {
  const byName = ({ resources }: Contract) => groupByKeys(resources, ({ name }) => [name]);
  const { removed, added, kept } = split(byName(before), byName(after));
  for (const { name, access, path } of added.flat()) {
    const message = `the resource ${named(name)} is new${access ? `, with ${named(access)} access` : ""}`;
    yield { direction: "widens", kind: "resource", subject: name, path, message };
  }
  for (const { name } of removed.flat()) {
    yield {
      direction: "narrows",
      kind: "resource",
      subject: name,
      path: ["resources"],
      message: `the resource ${named(name)} is gone`,
    };
  }

  for (const { key, was, now } of kept) {
    const at = now[0]?.path ?? [];
    const all = (group: Resource[], field: (resource: Resource) => string | undefined) =>
      group.map(field).sort().join(", ") || undefined;
    const [old, current] = [all(was, ({ access }) => access), all(now, ({ access }) => access)];
    // A resource with no `access` has no limit, so it ranks above every level.
    const [from, to] = [old, current].map((access) =>
      access === undefined ? Infinity : accessLevel(access),
    );
    const comparable = from !== undefined && to !== undefined && was.length === 1 && now.length === 1;
    if (comparable ? from !== to : old !== current) {
      const message = `access to ${named(key)} changed ${fromTo(old ?? "unstated", current ?? "unstated")}`;
      yield {
        direction: comparable ? rising(from, to) : "unclear",
        kind: "resource",
        subject: key,
        path: [...at, "access"],
        message,
      };
    }
    const scopes = [was, now].map((group) => all(group, ({ scope }) => flattened(scope)));
    if (scopes[0] !== scopes[1]) {
      yield {
        direction: "unclear",
        kind: "resource",
        subject: key,
        path: [...at, "scope"],
        message: `the scope of ${named(key)} changed ${fromTo(scopes[0], scopes[1])}`,
      };
    }
  }
}
