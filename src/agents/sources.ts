import { dirname } from "node:path";
import { quote } from "../base/text/escape.js";
import { isWithin } from "../repository/paths.js";
import type { RepositoryView } from "../repository/view.js";
import { carrierOf, DATA, parseSource, SCRIPT, type Wrappers } from "../carriers/index.js";
import { type Contract, TABLE_KEY } from "../contract/model.js";
import { read } from "../contract/read.js";
import type { Finder } from "./finder.js";
import { rootFor, type Search, startOf } from "./search.js";

/** A contract that has `sources`, and the absolute path of its file, from whose folder they start. */
export interface PlacedContract {
  readonly file: string;
  readonly contract: Contract;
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

export const sourcesOf = ({ table }: Contract) => table.sources.map(({ value }) => value);

export const searchContract = (finder: Finder, { file, contract }: PlacedContract): Search =>
  searchSources(finder, sourcesOf(contract), dirname(file));

/** By each tool's name: its action, or `false` if it is refused. */
export function actionsOf({ contract }: PlacedContract): Map<string, string | false> {
  return new Map(contract.table.bindings.map(({ tool, action }) => [tool, action?.value ?? false]));
}

/** What a configuration says of contracts: the files that may hold one, and the wrappers that define one in code. */
export interface ContractSearch {
  readonly isSearched: (file: string) => boolean;
  readonly wrappers: Wrappers;
}

/** The contracts that have `sources`: those in the repository's contract files, and those in the searched code. */
export function contractsWithSources(
  finder: Finder,
  searched: readonly string[],
  { isSearched, wrappers }: ContractSearch,
): PlacedContract[] {
  const { view, root } = finder;
  // A table says "tools", so the finder's own first look spares most code a second reading.
  const scripts = searched.filter((file) => SCRIPT.files.test(file));
  const files = [...view.list(root).files.filter((file) => DATA.files.test(file)), ...scripts];
  return files.flatMap((file) => {
    try {
      const isCandidate = (carrierOf(file) === DATA || finder.mayHoldTools(file)) && isSearched(file);
      if (!isCandidate || !view.read(file).includes(TABLE_KEY)) return [];
      const { documents } = parseSource(view.read(file), file, wrappers);
      const contracts = documents.map(({ value }) => read(value));
      return contracts
        .filter((contract) => sourcesOf(contract).length > 0)
        .map((contract) => ({ file, contract }));
    } catch {
      // To report a contract that cannot be read is the linter's job.
      return [];
    }
  });
}
