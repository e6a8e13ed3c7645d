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
  // Without `include`, these all select the same.
  const widest = selections.some(({ config }) => config.include) ? selections : selections.slice(-1);
  const searchAll = (...views: RepositoryView[]) =>
    views.flatMap((view) => widest.map((workspace) => searchPaths(paths, workspace, view)));

  const searches = searchAll(before.view, after.view);
  const lintedNow = searchPaths(paths, after.workspace, after.view);
  const filesOf = (some: readonly { files: readonly string[] }[]) => some.flatMap(({ files }) => files);
  const behindLinks: RepositoryView = {
    ...after.view,
    list: (folder) => ({
      ...EMPTY_LISTING,
      files: filesBehindLinks(folder, [before.view, after.view], root),
    }),
  };
  return {
    byPath: lintedNow.map((_, index) => [...new Set(filesOf(searches.flatMap((some) => some[index] ?? [])))]),
    named: new Set(filesOf(lintedNow.filter(({ isNamed }) => isNamed))),
    linted: {
      before: new Set(filesOf(searchPaths(paths, before.workspace, before.view))),
      after: new Set(filesOf(lintedNow)),
    },
    linked: [...new Set(filesOf(searchAll(behindLinks).flat()))],
    failures: lintedNow.flatMap(({ failures }) => failures),
  };
}

/** The files that either side reaches from a folder through links to other folders of the repository. */
function filesBehindLinks(start: string, views: readonly RepositoryView[], root: string): string[] {
  const files: string[] = [];
  const targetsOf = (folder: string) => views.map((view) => view.realPath(folder));
  const searched = targetsOf(start);
  const visited = new Set<string>();
  const links = views.flatMap((view) => view.list(start).linkedFolders);
  for (const link of links) {
    const targets = targetsOf(link);
    // A link that still leads to a folder of this search adds nothing: that folder is compared itself.
    const addsNothing = targets.every(
      (target, side) => target && target === targets[0] && isWithin(searched[side] ?? start, target),
    );
    if (addsNothing || visited.has(JSON.stringify(targets))) continue;
    visited.add(JSON.stringify(targets));
    views.forEach((view, side) => {
      const listing = isWithin(root, targets[side] ?? "") ? view.list(link) : EMPTY_LISTING;
      for (const file of listing.files) files.push(file);
      for (const inner of listing.linkedFolders) links.push(inner);
    });
  }
  return files;
}
