import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Change, Kind } from "../change.js";
import { globsOf, loosenedRules, loosenedSelection } from "../settings.js";
import { keyOf, parseBaseline } from "../../check/baseline.js";
import type { Catalogue } from "../../check/catalogue.js";
import { Lines } from "../../base/source/lines.js";
import { locate } from "../../base/source/locate.js";
import { parseFile } from "../../base/source/parse.js";
import { isList, isMap, type Path, valueAt } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import { baselinePath } from "../../check/workspace/baseline.js";
import { relativeTo } from "../../repository/paths.js";
import { settingsFor, under } from "../../check/workspace/patterns.js";
import type { Side } from "./side.js";

interface Checks {
  readonly before: Side;
  readonly after: Side;
  /** Each contract, and what it was called on the old side; both from `cwd`. */
  readonly contracts: readonly { readonly file: string; readonly origin: string }[];
  readonly baseline?: string;
}

/** Each way in which a change makes the linter see less: so that nobody approves their own exception unseen. */
export function loosenedChecks(checks: Checks, catalogue: Catalogue): Change[] {
  return [...inConfig(checks, catalogue), ...inSchemas(checks), ...inBaseline(checks)];
}

function inConfig({ before, after, contracts }: Checks, catalogue: Catalogue): Change[] {
  const [old, current] = [before.workspace, after.workspace];
  const [configFile] = [...current.configFiles, ...old.configFiles];
  if (configFile === undefined) return [];
  const [was, now] = [settingsFor(old), settingsFor(current)];
  const files = contracts.map(({ file, origin }) => ({
    file,
    before: was(resolve(old.cwd, origin)),
    after: now(resolve(current.cwd, file)),
    isUnder: (globs: readonly string[]) => under(globs)(relativeTo(current.root, resolve(current.cwd, file))),
  }));
  const lost = old.configFiles.slice(1).filter((file) => !current.configFiles.includes(file));
  const loosenings = [
    ...lost.map((file) => ({
      subject: "extends",
      path: ["extends"],
      message: `the configuration no longer extends ${quote(after.nameOf(file))}`,
    })),
    ...loosenedSelection(old.config, current.config),
    ...loosenedRules(old.config, current.config, files, catalogue),
  ];
  const edited = current.configFiles.filter(
    (file) => !before.has(file) || !isDeepStrictEqual(dataOf(before, file), dataOf(after, file)),
  );
  return loosenings.map(({ subject, message, path }) => {
    const [key = ""] = path;
    const valueIn = (side: Side, file: string) =>
      side.has(file) ? valueAt(dataOf(side, file), [key]) : undefined;
    const file =
      edited.find((one) => !isDeepStrictEqual(valueIn(before, one), valueIn(after, one))) ??
      edited[0] ??
      configFile;
    return reporter("configuration", after, file)(subject, message, numbered(path, valueIn(after, file)));
  });
}

const dataOf = (side: Side, file: string) => parseFile(side.read(file), file).documents[0]?.value;

/** Turns the name of a list's item into its index. */
function numbered(path: Path, list: unknown): Path {
  const [key = "", name] = path;
  if (!isList(list) || name === undefined) return path;
  return [
    key,
    list.findIndex((item) => (isMap(item) ? globsOf(item as { files: string[] }) : item) === name),
  ];
}

function inSchemas({ before, after }: Checks): Change[] {
  const { root, config } = before.workspace;
  return config.schemas
    .map((file) => resolve(root, file))
    .filter(
      (file) =>
        before.has(file) && after.has(file) && !isDeepStrictEqual(dataOf(before, file), dataOf(after, file)),
    )
    .map((file) =>
      reporter("configuration", after, file)(
        "schemas",
        "this schema, which contracts are checked against, changed",
        [],
      ),
    );
}

function inBaseline({ before, after, contracts, baseline }: Checks): Change[] {
  const { cwd } = after.workspace;
  const pathIn = (side: Side) => baselinePath(side.workspace, side.view, baseline);
  function entriesIn(side: Side) {
    const path = pathIn(side);
    const entries = side.has(path) ? parseBaseline(side.read(path), side.nameOf(path)) : [];
    return entries.map((entry) => ({
      ...entry,
      written: entry.file,
      file: relativeTo(cwd, resolve(dirname(path), entry.file)),
    }));
  }

  const known = new Set<string>();
  try {
    for (const entry of entriesIn(before)) known.add(keyOf(entry));
  } catch {
    // A baseline that was broken excused nothing, so every entry is new.
  }
  const origins = new Map(contracts.map(({ file, origin }) => [file, origin]));
  const added = entriesIn(after).filter(
    (entry) => !known.has(keyOf({ ...entry, file: origins.get(entry.file) ?? entry.file })),
  );
  if (added.length === 0) return [];
  const unclear = reporter("baseline", after, pathIn(after));
  return added.map(({ file, written, rule, item }) =>
    unclear(rule, `the baseline now excuses ${quote(`${rule} ${item}`)} in ${quote(file)}`, [
      "files",
      written,
      rule,
    ]),
  );
}

function reporter(
  kind: Kind,
  side: Side,
  file: string,
): (subject: string, message: string, path: Path) => Change {
  const source = side.has(file) ? parseFile(side.read(file), file) : undefined;
  const [root] = source?.documents ?? [];
  const lines = new Lines(source?.text ?? "");
  return (subject, message, path) => ({
    file: side.nameOf(file),
    direction: "unclear",
    kind,
    subject,
    message,
    ...(source && { line: root ? lines.lineAt(locate(root, { path }, source.text, lines).start) : 1 }),
  });
}
