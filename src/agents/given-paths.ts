import { dirname } from "node:path";
import { isWithin } from "../repository/paths.js";
import type { RepositoryView } from "../repository/view.js";
import { WorkingTree } from "../repository/working-tree.js";
import { Finder } from "./finder.js";
import { rootFor, startOf } from "./search.js";

/** A finder in the working tree, whose root holds the paths. */
export function finderFor(
  paths: readonly string[],
  cwd: string,
  view: RepositoryView = new WorkingTree(),
): Finder {
  const starts = paths.map((path) => startOf(path, cwd, view));
  const away = starts.find((start) => !isWithin(cwd, start));
  const home = away === undefined ? cwd : view.kindOf(away) === "file" ? dirname(away) : away;
  return new Finder(view, rootFor(home, starts));
}

/** Searches files, folders and globs. With none given, it searches `cwd`. */
export function searchGiven(given: readonly string[], cwd: string) {
  const paths = given.some((path) => !path.startsWith("!")) ? given : [".", ...given];
  const finder = finderFor(paths, cwd);
  const search = finder.search(paths, cwd);
  const missing = search.unmatched.find(({ exists }) => !exists);
  if (missing) throw new Error(missing.reason);
  return { finder, search };
}

export async function hasTools(paths: readonly string[], cwd: string): Promise<boolean> {
  const { finder, search } = searchGiven(paths, cwd);
  return finder.findsAny(search);
}
