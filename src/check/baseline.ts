import { violationsOf } from "../base/schema/violations.js";
import { reasonOf } from "../base/text/phrases.js";
import { groupByKeys } from "../base/group.js";
import { type Diagnostic, storedItem } from "./diagnostic.js";
import { versionFirst } from "./schemas.js";
import { BASELINE } from "./validators.generated.js";

/** A known finding. It has no line, index or count, so it holds when things move and not when they change. */
export interface BaselineEntry {
  /** Relative to the baseline's own folder. */
  readonly file: string;
  readonly rule: string;
  readonly item: string;
}

type Files = Record<string, Record<string, string[]>>;

export const keyOf = ({ file, rule, item }: BaselineEntry) => JSON.stringify([file, rule, item]);

export function parseBaseline(content: Buffer, name: string): BaselineEntry[] {
  try {
    const data: unknown = JSON.parse(new TextDecoder().decode(content));
    const [first] = versionFirst(violationsOf(BASELINE, data, "it"));
    if (first) throw new Error([first.message, first.help].filter(Boolean).join("; "));
    return Object.entries((data as { files: Files }).files).flatMap(([file, rules]) =>
      Object.entries(rules).flatMap(([rule, items]) => items.map((item) => ({ file, rule, item }))),
    );
  } catch (error) {
    throw new Error(`${name} is not a baseline: ${reasonOf(error)}`, { cause: error });
  }
}

/** Sorted, with one item a line, so that a pull request shows exactly what it adds. */
export function formatBaseline(entries: readonly BaselineEntry[]): string {
  const distinct = new Map(entries.map((entry) => [keyOf(entry), entry]));
  const files = Object.create(null) as Files;
  for (const [, { file, rule, item }] of [...distinct].sort(([a], [b]) => (a < b ? -1 : 1))) {
    ((files[file] ??= Object.create(null) as Files[string])[rule] ??= []).push(item);
  }
  return `${JSON.stringify({ version: 1, files }, null, 2)}\n`;
}

/**
 * The item that each of one file's diagnostics has in a baseline, or would be given. An item names its contract
 * only in a file of several, so a file that gains or loses a contract has entries in the other spelling. Those
 * go to one contract alone, the one that they fit best: they must not excuse a newcomer's findings as well.
 */
export function baselineItems(
  diagnostics: readonly Diagnostic[],
  has: (rule: string, item: string) => boolean,
): Map<Diagnostic, string> {
  const otherSpelling = (one: Diagnostic) => storedItem(one, one.contract?.isAlone);
  const inherited = diagnostics.filter(
    (one) => !has(one.rule, storedItem(one)) && has(one.rule, otherSpelling(one)),
  );
  const byContract = [...groupByKeys(inherited, ({ contract }) => [contract?.index]).values()];
  const heir = new Set(byContract.sort((a, b) => b.length - a.length)[0]);
  const items = new Map(
    diagnostics.map((one) => [one, heir.has(one) ? otherSpelling(one) : storedItem(one)]),
  );
  // An entry under a finding's other item excuses that one finding, and only if it fits no other.
  const taken = new Set(Array.from(items, ([{ rule }, item]) => `${rule} ${item}`));
  for (const [one, item] of items) {
    const other = storedItem({ ...one, item: one.otherItem ?? one.item });
    if (has(one.rule, item) || !has(one.rule, other) || taken.has(`${one.rule} ${other}`)) continue;
    taken.add(`${one.rule} ${other}`);
    items.set(one, other);
  }
  return items;
}
