import { NO_CONFIG } from "../../check/config.js";
import { searchPaths } from "../../check/workspace/discover.js";
import type { Workspace } from "../../check/workspace/workspace.js";
import { isWithin } from "../../repository/paths.js";
import { EMPTY_LISTING, type RepositoryView } from "../../repository/view.js";
import type { Side } from "./side.js";

/** Which files a diff must look at, by their names alone. Paths are absolute. */
export interface Scope {
  /** For each path that was given, whatever either side could count as a contract, ignored or not. */
  readonly byPath: readonly (readonly string[])[];
  readonly named: ReadonlySet<string>;
  /** What the linter takes on each side. */
  readonly linted: Readonly<Record<"before" | "after", ReadonlySet<string>>>;
  /** The like of those, behind links to folders. A search does not follow such a link, but a program does. */
  readonly linked: readonly string[];
  readonly failures: readonly string[];
}

export function scopeOf(paths: readonly string[], before: Side, after: Side, root: string): Scope {
  const unignored = (workspace: Workspace) => ({ ...workspace, config: { ...workspace.config, ignore: [] } });
  const selections = [
    unignored(before.workspace),
    unignored(after.workspace),
    { ...after.workspace, config: NO_CONFIG },
  ];
  // Without `include`, the last selects all that the others do.
  const widest = selections.some(({ config }) => config.include) ? selections : selections.slice(-1);
  const searchAll = (view: RepositoryView) => widest.map((workspace) => searchPaths(paths, workspace, view));

  const lintedBefore = searchPaths(paths, before.workspace, before.view);
  const lintedNow = searchPaths(paths, after.workspace, after.view);
  const leavesOut = [before, after].some(
    ({ workspace: { config } }) => config.include !== undefined || config.ignore.length > 0,
  );
  const searches = leavesOut ? [before.view, after.view].flatMap(searchAll) : [lintedBefore, lintedNow];
  const filesOf = (some: readonly { files: readonly string[] }[]) => some.flatMap(({ files }) => files);
  const behindLinks: RepositoryView = {
    ...after.view,
    list: (folder) => ({
      ...EMPTY_LISTING,
      files: filesBehindLinks(folder, before.view, after.view, root),
    }),
  };
  return {
    byPath: lintedNow.map((_, index) => [...new Set(filesOf(searches.flatMap((some) => some[index] ?? [])))]),
    named: new Set(filesOf(lintedNow.filter(({ isNamed }) => isNamed))),
    linted: {
      before: new Set(filesOf(lintedBefore)),
      after: new Set(filesOf(lintedNow)),
    },
    linked: [...new Set(filesOf(searchAll(behindLinks).flat()))],
    failures: lintedNow.flatMap(({ failures }) => failures),
  };
}

/**
 * The files that a folder reached, before the change, through links to other folders of the repository.
 * Only a path that is on both sides is compared, so the old side's paths are all that is needed.
 */
function filesBehindLinks(
  start: string,
  before: RepositoryView,
  after: RepositoryView,
  root: string,
): string[] {
  const files: string[] = [];
  const visited = new Set<string>();
  const outermost = new Set(before.list(start).linkedFolders);
  const links = [...outermost];
  for (const link of links) {
    const [was, now] = [before.realPath(link), after.realPath(link)];
    if (was === undefined || now === undefined) continue;
    // Links can loop, and can lead to one folder in more ways than could be listed.
    const targets = JSON.stringify([was, now]);
    const leadsBack = was === now && was === before.realPath(start);
    if (leadsBack || (visited.has(targets) && !outermost.has(link))) continue;
    visited.add(targets);
    const listing = isWithin(root, was)
      ? before.list(link)
      : isWithin(root, now)
        ? after.list(link)
        : EMPTY_LISTING;
    for (const file of listing.files) files.push(file);
    for (const inner of listing.linkedFolders) links.push(inner);
  }
  return files;
}
