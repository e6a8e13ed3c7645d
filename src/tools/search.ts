import { resolve, sep } from "node:path";
import picomatch from "picomatch";
import { SCRIPT_FILE } from "../base/source/javascript/parser.js";
import { quote } from "../base/text/escape.js";
import { ancestry, isWithin, repositoryRoot } from "../repository/paths.js";
import { isGenerated, isTest } from "../repository/source-files.js";
import type { RepositoryView } from "../repository/view.js";
import { isDataFile } from "./data/index.js";
import type { OpenPlace } from "./model.js";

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

const NOTHING_TO_READ = "no JavaScript, TypeScript, Python or JSON, apart from tests and generated code";

export const isSearchable = (file: string) =>
  SCRIPT_FILE.test(file) || /\.py$/i.test(file) || isDataFile(file);

/** The file or folder at which the search for a path begins. */
export function startOf(path: string, from: string, view: RepositoryView): string {
  const target = resolve(from, path.replace(/^!/, ""));
  return view.kindOf(target) ? target : resolve(from, picomatch.scan(path, { unescape: true }).base);
}

/**
 * The folder within which imports and links are followed: the repository of `home`. Outside a repository, it is
 * the nearest folder that holds `home` and all the other paths.
 */
export function rootFor(home: string, others: readonly string[]): string {
  const holdsAll = (folder: string) => others.every((path) => isWithin(folder, path));
  return repositoryRoot(home) ?? ancestry(home).find(holdsAll) ?? home;
}

const START = { start: 0, end: 0 };

export const unreadable = (file: string, reason: string): OpenPlace => ({
  file,
  span: START,
  reason,
  key: "unreadable",
});

export function outsideLink(file: string): OpenPlace {
  return { file, span: START, reason: "the link leads out of the repository", key: "outside link" };
}

/**
 * Expands files, folders and globs, which start from `from`. A leading `!` excludes. Tests and generated code
 * are known by their path from where the search began, so whatever is asked for by name is searched.
 */
export function search(paths: readonly string[], from: string, view: RepositoryView, root: string): Search {
  const named = new Set<string>();
  const open: OpenPlace[] = [];
  const realRoot = view.realPath(root) ?? root;

  function filesIn(start: string, wants: (path: string) => boolean, entered: string[] = []): string[] {
    const isWanted = (path: string) => !isTest(path) && !isGenerated(path);
    const below = (path: string) => path.slice(start.length).replaceAll(sep, "/").replace(/^\//, "");
    const { files, linkedFolders, unreadable: closed } = view.list(start);
    entered.push(view.realPath(start) ?? start);
    for (const { folder, reason } of closed.filter(({ folder }) => isWanted(`${below(folder)}/`)))
      open.push(unreadable(folder, `the folder cannot be searched: ${reason}`));
    const linked = linkedFolders.flatMap((link) => {
      const [real = link, prefix] = [view.realPath(link), `${below(link)}/`];
      if (!isWanted(prefix) || entered.some((folder) => isWithin(folder, real))) return [];
      // Under its own name, so that a file that two ways lead to is one file.
      const target = root + real.slice(realRoot.length);
      if (isWithin(realRoot, real)) return filesIn(target, (path) => wants(prefix + path), entered);
      open.push(outsideLink(link));
      return [];
    });
    return [
      ...files.filter((file) => isSearchable(file) && isWanted(below(file)) && wants(below(file))),
      ...linked,
    ];
  }

  function expand(path: string): string[] | undefined {
    const target = resolve(from, path);
    // What exists is a path, whatever characters its name has.
    const kind = view.kindOf(target);
    if (kind === "folder") return filesIn(target, () => true);
    if (kind === "file") {
      named.add(target);
      return isSearchable(target) ? [target] : [];
    }
    const { isGlob, base, glob } = picomatch.scan(path, { unescape: true });
    const tidy = glob.replace(/\/$/, "");
    return isGlob ? filesIn(resolve(from, base), picomatch([tidy, `${tidy}/**`], { dot: true })) : undefined;
  }

  const excluded = new Set(
    paths.flatMap((path) => (path.startsWith("!") ? (expand(path.slice(1)) ?? []) : [])),
  );
  open.length = 0;
  const unmatched: Search["unmatched"][number][] = [];
  const wanted = paths.filter((path) => !path.startsWith("!"));
  const files = wanted.flatMap((path) => {
    const found = expand(path);
    if (!found?.length) {
      const exists = view.kindOf(resolve(from, path)) !== undefined;
      const why = found ? `${exists ? "holds" : "matches"} ${NOTHING_TO_READ}` : "does not exist";
      unmatched.push({ path, exists, reason: `${quote(path)} ${why}` });
    }
    return found ?? [];
  });
  const places = [...new Map(open.map((place) => [place.file, place])).values()];
  return { files: [...new Set(files)].filter((file) => !excluded.has(file)), named, open: places, unmatched };
}
