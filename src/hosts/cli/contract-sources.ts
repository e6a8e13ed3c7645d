// The tools that `aclint init` drafts from.
import { resolve } from "node:path";
import { Finder } from "../../agents/finder.js";
import { rootOfSources, searchSources } from "../../agents/sources.js";
import { relativeTo } from "../../repository/paths.js";
import { WorkingTree } from "../../repository/working-tree.js";

/** Paths from the command line, as a contract in `folder` writes them. */
export function asSources(paths: readonly string[], folder: string): string[] {
  const sources = paths.map((path) => {
    const [, not = "", rest = ""] = /^(!?)(.*)$/s.exec(path) ?? [];
    return not + (relativeTo(folder, resolve(rest)) || ".");
  });
  return [...new Set(sources)];
}

/** @throws if a source gives no file, since its tools would be missed. */
export async function findIn(sources: readonly string[], folder: string) {
  const view = new WorkingTree();
  const finder = new Finder(view, rootOfSources(sources, folder, process.cwd(), view));
  const search = searchSources(finder, sources, folder);
  const [unmatched] = search.unmatched;
  if (unmatched) throw new Error(unmatched.reason);
  return { inventory: await finder.find(search), finder };
}
