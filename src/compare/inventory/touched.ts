/** Which files a change touches, as far as the search for agents can tell. It parses nothing. */
import { basename, dirname, extname } from "node:path";
import { DATA_FILE, folderNameIn } from "../../agents/code/options/file-names.js";
import { isDataFile } from "../../agents/data/index.js";
import { MANIFESTS } from "../../agents/manifests.js";
import { isCode } from "../../agents/search.js";
import { groupByKeys } from "../../base/group.js";
import { ancestry, isWithin } from "../../repository/paths.js";
import type { Sides } from "../../repository/sides.js";
import type { RepositoryView } from "../../repository/view.js";

/** These say where imports lead, also in folders that are not below them. */
const RESOLVER_FILE = /^(?:[tj]sconfig.*\.json|deno\.jsonc?|import_map\.json|pnpm-workspace\.yaml)$/;
const RESOLVER_KEY = /"(?:compilerOptions|extends|references|imports|importMap)"\s*:/;

/** Where a string, or a part of a template, begins or ends. */
const STRING_EDGE = /["'`{}$\n]/;

/** What only one of two lists has. */
export function inOneOnly(before: readonly string[], after: readonly string[]): string[] {
  const [old, current] = [new Set(before), new Set(after)];
  return [...before.filter((one) => !current.has(one)), ...after.filter((one) => !old.has(one))];
}

export interface Touched {
  /** Those whose meaning for an agent may have changed. */
  readonly files: readonly string[];
  /** Files were only edited, so a search finds the same ones on both sides, and each import leads where it did. */
  readonly keepsLayout: boolean;
}

/** Nothing, if an import anywhere may now lead elsewhere. */
export function touchedBy(sides: Sides): Touched | undefined {
  const { root, before, after, isUnchanged, submodules } = sides;
  const [old, current] = [before.list(root), after.list(root)];
  const isRelinked = [...old.linkedFolders, ...current.linkedFolders].some(
    (link) => before.realPath(link) !== after.realPath(link),
  );
  if (isRelinked || submodules.some(({ change }) => change)) return undefined;

  const cameOrWent = inOneOnly(old.files, current.files);
  const changed = [...new Set([...cameOrWent, ...current.files.filter((file) => !isUnchanged(file))])];
  if (changed.some((file) => redirectsImports(file, sides))) return undefined;

  const manifests = changed.filter((file) => basename(file) === "package.json").map(dirname);
  const files = [
    ...changed.filter((file) => isCode(file) || isDataFile(file) || DATA_FILE.test(file)),
    ...current.files.filter((file) => manifests.some((folder) => isWithin(folder, file))),
    ...filesThatName(changed, cameOrWent, sides),
  ];
  const isInPlace = (file: string) => before.realPath(file) === after.realPath(file);
  return {
    files,
    keepsLayout:
      cameOrWent.length + manifests.length + current.unreadable.length === 0 && changed.every(isInPlace),
  };
}

function redirectsImports(file: string, { before, after }: Sides): boolean {
  const name = basename(file);
  const texts = () => [before, after].map((view) => textOf(file, view));
  // Under its old name, a package is still found by all that import it.
  if (name === "package.json") return new Set(texts().map(nameOfPackage)).size > 1;
  if (MANIFESTS.includes(name) || RESOLVER_FILE.test(name)) return true;
  return /\.jsonc?$/i.test(name) && texts().some((text) => RESOLVER_KEY.test(text));
}

const nameOfPackage = (text: string) => text && text.match(/"name"\s*:\s*"[^"]*"/g)?.join();

/** The code that may read a changed data file, or list a folder that gained or lost a file. */
function filesThatName(changed: readonly string[], cameOrWent: readonly string[], { root, after }: Sides) {
  const dataNames = new Set(changed.filter((file) => DATA_FILE.test(file)).map((file) => basename(file)));
  const stems = new Set(Array.from(dataNames, (name) => name.replace(DATA_FILE, "")));
  const folders = groupByKeys(new Set(cameOrWent.flatMap((file) => ancestry(dirname(file)))), (folder) =>
    folder !== root && isWithin(root, folder) ? [basename(folder)] : [],
  );
  if (dataNames.size + folders.size === 0) return [];

  // A path may be put together, as in `policy_${stage}.yaml`.
  const namesData = (name: string) =>
    stems.has(name) || (DATA_FILE.test(name) && [...dataNames].some((whole) => whole.endsWith(name)));
  const namesFolder = (path: string, file: string) =>
    folders.get(folderNameIn(path) ?? "")?.some((folder) => isWithin(dirname(folder), file)) ?? false;
  const endings = Array.from(dataNames, (name) => extname(name));
  const clues = [...new Set([...stems, ...endings, ...folders.keys()])];
  return after.list(root).files.filter((file) => {
    const text = isCode(file) ? textOf(file, after) : "";
    return (
      clues.some((clue) => text.includes(clue)) &&
      text.split(STRING_EDGE).some((part) => namesData(basename(part)) || namesFolder(part, file))
    );
  });
}

/** Empty if the file is missing or cannot be read. Read whole, its content is not kept. */
function textOf(file: string, view: RepositoryView): string {
  try {
    return view.read(file, "whole").toString();
  } catch {
    return "";
  }
}
