/** Which files a change touches, as far as the search for agents can tell. It parses nothing. */
import { basename, dirname, extname } from "node:path";
import { redirectsScripts } from "../../agents/code/javascript/manifests.js";
import { DATA_FILE, folderNameIn, mayListFolder } from "../../agents/code/options/file-names.js";
import { isDataFile } from "../../agents/data/index.js";
import { MANIFESTS } from "../../agents/manifests.js";
import { isCode } from "../../agents/search.js";
import { difference, groupByKeys } from "../../base/group.js";
import { ancestry, isWithin } from "../../repository/paths.js";
import type { Sides } from "../../repository/sides.js";
import { textIn } from "../../repository/view.js";

/** Where a string, or a part of a template, begins or ends. */
const STRING_EDGE = /["'`{}$\n]/;

/** What only one of two lists has. */
export const inOneOnly = (before: readonly string[], after: readonly string[]) => [
  ...difference(before, after),
  ...difference(after, before),
];

export interface Touched {
  /** Those whose meaning for an agent may have changed. */
  readonly files: readonly string[];
  /** The code that names a folder which gained or lost a file, and the code that may list a folder. */
  readonly folderNamers: readonly string[];
  readonly folderListers: readonly string[];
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
  const { dataNamers, ...folderUsers } = codeThatUses(changed, cameOrWent, sides);
  const files = [
    ...changed.filter((file) => isCode(file) || isDataFile(file) || DATA_FILE.test(file)),
    ...current.files.filter((file) => manifests.some((folder) => isWithin(folder, file))),
    ...dataNamers,
  ];
  const isInPlace = (file: string) => before.realPath(file) === after.realPath(file);
  return {
    files,
    ...folderUsers,
    keepsLayout:
      cameOrWent.length + manifests.length + current.unreadable.length === 0 && changed.every(isInPlace),
  };
}

function redirectsImports(file: string, { before, after }: Sides): boolean {
  const name = basename(file);
  if (name !== "package.json" && MANIFESTS.includes(name)) return true;
  return redirectsScripts(name, () => [before, after].map((view) => textIn(view, file)));
}

/** Whether code has a string, or a part of one, that passes a test. Only code with one of the clues is taken apart. */
const hasString = (code: string, clues: readonly string[], test: (text: string) => boolean) =>
  clues.some((clue) => code.includes(clue)) && code.split(STRING_EDGE).some(test);

/** Tells whether code may read one of some data files. */
function namesDataIn(files: readonly string[]): (code: string) => boolean {
  const names = [...new Set(files.map((file) => basename(file)))];
  const stems = new Set(names.map((name) => name.replace(DATA_FILE, "")));
  const clues = [...new Set([...stems, ...names.map((name) => extname(name))])];
  // A path may be put together, as in `policy_${stage}.yaml`.
  const namesData = (name: string) =>
    stems.has(name) || (DATA_FILE.test(name) && names.some((whole) => whole.endsWith(name)));
  return (code) => hasString(code, clues, (text) => namesData(basename(text)));
}

/** The code that names a changed data file or folder, and the code that may list a folder. Each file is read once. */
function codeThatUses(changed: readonly string[], cameOrWent: readonly string[], { root, after }: Sides) {
  const dataFiles = changed.filter((file) => DATA_FILE.test(file));
  const namesData = namesDataIn(dataFiles);
  const folders = groupByKeys(new Set(cameOrWent.flatMap((file) => ancestry(dirname(file)))), (folder) =>
    folder !== root && isWithin(root, folder) ? [basename(folder)] : [],
  );
  const [dataNamers, folderNamers, folderListers]: [string[], string[], string[]] = [[], [], []];
  for (const file of dataFiles.length + folders.size > 0 ? after.list(root).files.filter(isCode) : []) {
    const code = textIn(after, file);
    const inSight = [...folders].flatMap(([name, paths]) =>
      paths.some((folder) => isWithin(dirname(folder), file)) ? name : [],
    );
    if (namesData(code)) dataNamers.push(file);
    if (hasString(code, inSight, (text) => inSight.includes(folderNameIn(text) ?? "")))
      folderNamers.push(file);
    if (folders.size > 0 && mayListFolder(code)) folderListers.push(file);
  }
  return { dataNamers, folderNamers, folderListers };
}
