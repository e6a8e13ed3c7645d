// Keys that look like controls and that the enforcer ignores. People or other software may go by them.
import { dotted, isList, isMap, type Path, valueAt } from "../../base/data.js";
import { groupByKeys } from "../../base/group.js";
import { quote, shorten } from "../../base/text/escape.js";
import type { Contract, IgnoredKey } from "../../contract/model.js";
import { type Difference, keyed } from "../change.js";
import { named } from "../wording.js";

/** An entry of a list, or else the rest of the contract, with the ignored keys that it carries. */
interface Holder {
  readonly id: string;
  readonly path: Path;
  /** What it declares, as messages name it. Entries are matched by these, so reordering is no change. */
  readonly labels: readonly string[];
  /** By their path without its indexes. */
  readonly keys: ReadonlyMap<string, readonly IgnoredKey[]>;
  /** Each key's path and value, as one text. */
  readonly settings: ReadonlySet<string>;
}

const REST = "";

export function* compareIgnoredKeys(before: Contract, after: Contract): Generator<Difference> {
  if (before.ignoredKeys.length === 0) return;
  const byLabel = groupByKeys(holdersIn(after), ({ labels }) => labels);

  for (const was of holdersIn(before).filter(({ keys }) => keys.size > 0)) {
    // A name that is gone took its keys with it, and is told as a removal of its own.
    const remaining = was.labels.flatMap((label) => {
      const holders = byLabel.get(label);
      return holders ? [{ label, holders }] : [];
    });
    // The actions of one entry mostly stay together, and then one of them speaks for all.
    const successors = [...keyed(remaining, ({ holders }) => holders.map(({ id }) => id).join()).values()];

    for (const [route, ignored] of was.keys) {
      const settings = ignored.map(settingOf);
      const lost = successors.find(
        ({ holders }) => !settings.every((setting) => holders.some((now) => now.settings.has(setting))),
      );
      const [first] = ignored;
      if (!lost || !first || isCorrected(first, lost.holders, after)) continue;
      yield describe(first, lost.label, lost.holders, route);
    }
  }
}

/** Whether a misspelt or misplaced key now stands, with the same value, where it is read. */
function isCorrected(
  { key, value, path, meant, home }: IgnoredKey,
  holders: readonly Holder[],
  after: Contract,
) {
  const parents = holders.map((holder) => [...holder.path, ...path.slice(holder.path.length, -1)]);
  const places = home ? [[...home, key]] : meant ? parents.map((parent) => [...parent, meant]) : [];
  return places.some((place) => canonical(valueAt(after.document, place)) === canonical(value));
}

function describe(was: IgnoredKey, label: string, holders: readonly Holder[], route: string): Difference {
  const [now] = holders.flatMap(({ keys }) => keys.get(route) ?? []);
  const parent = routeOf(was.path.slice(0, -1));
  const place = label !== REST ? ` on ${label}` : parent && ` under ${shorten(parent)}`;
  return {
    direction: "unclear",
    kind: "ignored_key",
    subject: was.key,
    path: now?.path ?? (label === REST ? was.path.slice(0, 1) : (holders[0]?.path ?? [])),
    message: `${quote(was.key)}${place} ${now ? "changed" : "is gone"}: the enforcer ignores it, but it looks like a control`,
  };
}

function holdersIn(contract: Contract): Holder[] {
  const { permissions, sideEffects, approvals, constraints, resources, ignoredKeys } = contract;
  const entry = (noun: string, name: string, path: Path) => ({
    label: `the ${noun} ${named(name)}`,
    path: path.slice(0, 2),
  });
  const entries = groupByKeys(
    [
      { label: REST, path: [] },
      ...permissions.declared.map(({ name, path }) => entry("permission", name, path)),
      ...sideEffects.declared.map(({ name, path }) => entry("side effect", name, path)),
      ...approvals.map(({ action, path }) => entry("approval for", action, path)),
      ...constraints.map(({ type, path }) => entry("limit on", type, path)),
      ...resources.map(({ name, path }) => entry("resource", name, path)),
    ],
    ({ path }) => [dotted(path)],
  );
  const keysByEntry = groupByKeys(ignoredKeys, ({ path }) => {
    const id = dotted(path.slice(0, 2));
    return [entries.has(id) ? id : REST];
  });
  return [...entries].map(([id, declared]) => {
    const keys = keysByEntry.get(id) ?? [];
    return {
      id,
      path: declared[0]?.path ?? [],
      labels: declared.map(({ label }) => label),
      keys: groupByKeys(keys, ({ path }) => [routeOf(path)]),
      settings: new Set(keys.map(settingOf)),
    };
  });
}

const routeOf = (path: Path) => path.filter((step) => typeof step === "string").join(".");
const settingOf = ({ path, value }: IgnoredKey) => `${routeOf(path)}: ${canonical(value)}`;

/** One text for values that differ only in order. */
function canonical(value: unknown): string {
  if (isList(value)) return `[${value.map(canonical).sort().join()}]`;
  if (!isMap(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const fields = Object.entries(value).map(([key, field]) => `${JSON.stringify(key)}:${canonical(field)}`);
  return `{${fields.sort().join()}}`;
}
