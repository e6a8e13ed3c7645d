import { dirname } from "node:path";
import { quote } from "../base/text/escape.js";
import { isWithin } from "../repository/paths.js";
import type { RepositoryView } from "../repository/view.js";
import type { Contract } from "../contract/model.js";
import type { Finder } from "./finder.js";
import { rootFor, type Search, startOf } from "./search.js";

/** A contract that has `sources`, and the absolute path of its file, from whose folder they start. */
export interface PlacedContract {
  readonly file: string;
  readonly contract: Pick<Contract, "name" | "table">;
}

/** The folder within which the `sources` of a contract in `folder` must stay. */
export function rootOfSources(
  sources: readonly string[],
  folder: string,
  cwd: string,
  view: RepositoryView,
): string {
  return rootFor(folder, [cwd, ...sources.map((source) => startOf(source, folder, view))]);
}

/** Searches `sources` from a folder. One that leads out of the repository matches nothing, and is not entered. */
export function searchSources(finder: Finder, sources: readonly string[], folder: string): Search {
  const { view, root } = finder;
  const realOf = (path: string) => view.realPath(path);
  const leadsOut = (source: string) => {
    const real = realOf(startOf(source, folder, view));
    return real !== undefined && !isWithin(realOf(root) ?? root, real);
  };
  const [outside, inside] = [sources.filter(leadsOut), sources.filter((source) => !leadsOut(source))];
  const search = finder.search(inside, folder);
  const refused = outside.map((path) => ({
    path,
    exists: true,
    reason: `${quote(path)} is outside the repository`,
  }));
  return { ...search, unmatched: [...search.unmatched, ...refused] };
}

export const sourcesOf = ({ table }: PlacedContract["contract"]) => table.sources.map(({ value }) => value);

export const searchContract = (finder: Finder, { file, contract }: PlacedContract): Search =>
  searchSources(finder, sourcesOf(contract), dirname(file));

/** By each tool's name: its action, or `false` if it is refused. */
export function actionsOf({ contract }: PlacedContract): Map<string, string | false> {
  return new Map(contract.table.bindings.map(({ tool, action }) => [tool, action?.value ?? false]));
}
