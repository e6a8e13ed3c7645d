import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import picomatch from "picomatch";
import { DATA_FILE } from "../../contract/file-names.js";
import { NO_CONFIG } from "../../check/config.js";
import { findContracts } from "../../check/workspace/discover.js";
import type { Repository } from "../../compare/repository/git.js";
import { isOutside, relativeTo, repositoryRoot } from "../../repository/paths.js";
import { picks, selection } from "../../check/workspace/patterns.js";
import { contentsOf, isSame, type Side } from "./sides.js";
import type { Workspace } from "../../check/workspace/workspace.js";

/** Which files a diff must look at: whatever either side could count as a contract, ignored or not. */
export function scopeOf(given: readonly string[], before: Side, after: Side, repository: Repository) {
  const { workspace } = after;
  const paths = (given.length > 0 ? given : ["."]).map((path) => asGitKnowsIt(path, workspace.cwd));
  const linted = new Set(findContracts(paths, workspace).files);
  const known = [...new Set([...before.files, ...after.files, ...linted])];

  const reachedIn = (some: Workspace) => paths.map((path) => reachedBy(path, some));
  const unignored = (some: Workspace) => ({ ...some, config: { ...some.config, ignore: [] } });
  const views = [unignored(before.workspace), unignored(workspace), { ...workspace, config: NO_CONFIG }].map(
    reachedIn,
  );
  const byPath = paths.map((_, index) => known.filter((file) => views.some((view) => view[index]?.(file))));
  const ownerOf = (file: string) => (linted.has(file) && repositoryRoot(dirname(file))) || repository.root;
  const found = [...new Set(byPath.flat())].sort();
  const contracts = found.filter((file) => ownerOf(file) === repository.root);

  const [byOld, byNew] = [reachedIn(before.workspace), reachedIn(workspace)];
  const wasSelected = (file: string) => byOld.some((reaches) => reaches(file));
  // Whether a .gitignore hid a file at the base is not worked out: it is taken to have, if none has changed.
  const gitignores = known.filter((file) => basename(file) === ".gitignore");
  const [oldIgnores, newIgnores] = [contentsOf(before, gitignores), contentsOf(after, gitignores)];
  const gitignoreChanged = gitignores.some((file) => !isSame(oldIgnores.get(file), newIgnores.get(file)));
  const wasHiddenAlready = (file: string) =>
    !gitignoreChanged && before.has(file) && byNew.some((reaches) => reaches(file));

  return {
    contracts,
    /** On either side. */
    isLinted: (file: string) => linted.has(file) || wasSelected(file),
    nowHidden: contracts.filter(
      (file) => after.has(file) && !linted.has(file) && wasSelected(file) && !wasHiddenAlready(file),
    ),
    /** The repositories inside this one that hold contracts. */
    submodules: [...new Set(found.map(ownerOf))].filter((root) => root !== repository.root),
    emptyPaths: paths.filter((_, index) => byPath[index]?.length === 0),
  };
}

/** Git knows a linked folder's files only under their real path. */
function asGitKnowsIt(path: string, cwd: string): string {
  const target = resolve(cwd, path);
  return existsSync(target) && statSync(target).isDirectory()
    ? relativeTo(cwd, realpathSync(target)) || "."
    : path;
}

/** Whether a path given to the linter reaches a file, by name alone: on the old side there is no disk to search. */
function reachedBy(path: string, { cwd, root, config }: Workspace): (file: string) => boolean {
  const target = resolve(cwd, path);
  const { includes, ignores } = selection(config);
  const { isGlob, base, glob } = picomatch.scan(path, { unescape: true });
  const [start, picked] = [resolve(cwd, base), picks(isGlob ? [glob] : [])];
  const searched = isGlob ? start : target;
  const askedForAnyway = searched !== root && ignores(`${relativeTo(root, searched)}/`);
  return (file) => {
    if (file === target) return true;
    if (!DATA_FILE.test(file)) return false;
    const inside = (folder: string) =>
      !isOutside(relativeTo(folder, file)) && !/(^|\/)node_modules\//.test(relativeTo(folder, file));
    const found = inside(target)
      ? includes(relativeTo(root, file))
      : inside(start) && picked(relativeTo(start, file));
    return found && (askedForAnyway || !ignores(relativeTo(root, file)));
  };
}
