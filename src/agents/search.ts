import picomatch from "picomatch";
import { SCRIPT_FILE } from "../base/source/javascript/parser.js";
import { quote } from "../base/text/escape.js";
import { ancestry, isWithin, relativeTo, repositoryRoot } from "../repository/paths.js";
import { targetOf } from "../repository/target.js";
import type { RepositoryView } from "../repository/view.js";
import { isCodingAgentFile } from "./coding/registry.js";
import { isDataFile } from "./data/index.js";
import { outsideLink, unreadable } from "./data/unread.js";
import { leftOutBelow } from "./left-out.js";
import type { OpenPlace } from "./model.js";
import { isPlainYaml } from "./plain-yaml.js";

/** The files in which to look for tools. Paths are absolute. */
export interface Search {
  readonly files: readonly string[];
  /** The files that were asked for by name, which are read even if they look generated. */
  readonly named: ReadonlySet<string>;
  /** Folders that could not be searched. */
  readonly open: readonly OpenPlace[];
  /** Each path that gave no file, and a sentence that says why. */
  readonly unmatched: readonly { readonly path: string; readonly exists: boolean; readonly reason: string }[];
}

const NOTHING_TO_READ =
  "no JavaScript, TypeScript, Python, JSON or agent's settings, apart from tests and generated code";
const WHY_UNMATCHED = {
  file: `holds ${NOTHING_TO_READ}`,
  folder: `holds ${NOTHING_TO_READ}`,
  glob: `matches ${NOTHING_TO_READ}`,
  missing: "does not exist",
};

export const isCode = (file: string) => SCRIPT_FILE.test(file) || /\.py$/i.test(file);

export const isSearchable = (file: string) =>
  isCode(file) || (!isPlainYaml(file) && (isDataFile(file) || isCodingAgentFile(file)));

/** A skill may be called `test` or `build`, so only the folders above a coding agent's own can leave it out. */
const aboveSettings = (path: string) => path.replace(/(?<=^|\/)\.\w+\/.*/, "settings");

/** The file or folder at which the search for a path begins. */
export const startOf = (path: string, from: string, view: RepositoryView): string =>
  targetOf(path.replace(/^!/, ""), from, view).start;

/**
 * The folder within which imports and links are followed: the repository of `home`. Outside a repository, it is
 * the nearest folder that holds `home` and all the other paths.
 */
export function rootFor(home: string, others: readonly string[]): string {
  const holdsAll = (folder: string) => others.every((path) => isWithin(folder, path));
  return repositoryRoot(home) ?? ancestry(home).find(holdsAll) ?? home;
}

/** Expands files, folders and globs, which start from `from`. A leading `!` excludes. */
export function search(paths: readonly string[], from: string, view: RepositoryView, root: string): Search {
  const expanded = (path: string) => expand(path, from, view, root);
  const excluded = new Set(
    paths.flatMap((path) => (path.startsWith("!") ? expanded(path.slice(1)).files : [])),
  );
  const wanted = paths.filter((path) => !path.startsWith("!")).map(expanded);
  const open = new Map(wanted.flatMap((found) => found.open).map((place) => [place.file, place]));
  return {
    files: [...new Set(wanted.flatMap(({ files }) => files))].filter((file) => !excluded.has(file)),
    named: new Set(wanted.filter(({ kind }) => kind === "file").map(({ start }) => start)),
    open: [...open.values()],
    unmatched: wanted
      .filter(({ files }) => files.length === 0)
      .map(({ path, kind }) => ({
        path,
        exists: kind === "file" || kind === "folder",
        reason: `${quote(path)} ${WHY_UNMATCHED[kind]}`,
      })),
  };
}

/** Tests and generated code are known by their path from where the search began, so what is asked for is searched. */
function expand(path: string, from: string, view: RepositoryView, root: string) {
  const target = targetOf(path, from, view);
  const files: string[] = [];
  const open: OpenPlace[] = [];
  const entered: string[] = [];
  const realRoot = view.realPath(root) ?? root;

  function enter(start: string, matches: (path: string) => boolean): void {
    const listing = view.list(start);
    const isLeftOut = leftOutBelow(start, view, root);
    entered.push(view.realPath(start) ?? start);
    for (const file of listing.files.filter(isSearchable)) {
      const below = relativeTo(start, file);
      if (!isLeftOut(isCodingAgentFile(file) ? aboveSettings(below) : below) && matches(below))
        files.push(file);
    }
    for (const { folder, reason } of listing.unreadable) {
      if (!isLeftOut(`${relativeTo(start, folder)}/`))
        open.push(unreadable(folder, `the folder cannot be searched: ${reason}`));
    }
    for (const link of listing.linkedFolders) {
      const [real = link, prefix] = [view.realPath(link), `${relativeTo(start, link)}/`];
      // A coding agent knows its files by their path, so those count under the link's name.
      if (isWithin(realRoot, real) && !isLeftOut(aboveSettings(prefix)) && /(?:^|\/)\./.test(prefix))
        for (const file of view.list(link).files.filter(isCodingAgentFile))
          if (matches(relativeTo(start, file))) files.push(file);
      if (isLeftOut(prefix) || entered.some((folder) => isWithin(folder, real))) continue;
      // Under its own name, so that a file that two ways lead to is one file.
      if (isWithin(realRoot, real))
        enter(root + real.slice(realRoot.length), (below) => matches(prefix + below));
      else open.push(outsideLink(link));
    }
  }

  if (target.kind === "file" && isSearchable(target.start)) files.push(target.start);
  if (target.kind === "folder") enter(target.start, () => true);
  if (target.kind === "glob") {
    const glob = target.glob.replace(/\/$/, "");
    enter(target.start, picomatch([glob, `${glob}/**`], { dot: true }));
  }
  return { ...target, path, files, open };
}
