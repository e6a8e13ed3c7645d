import { dirname } from "node:path";
import { carrierOf, DATA, parseSource, SCRIPT } from "../../carriers/index.js";
import { TABLE_KEY } from "../../contract/model.js";
import { read } from "../../contract/read.js";
import { isWithin } from "../../repository/paths.js";
import { WorkingTree } from "../../repository/working-tree.js";
import { Finder } from "../../agents/finder.js";
import { toToolList } from "../../agents/listing.js";
import type { ToolList } from "../../agents/model.js";
import { rootFor, startOf } from "../../agents/search.js";
import { type PlacedContract, sourcesOf } from "../../agents/sources.js";
import { wouldBeSearched } from "./discover.js";
import type { Workspace } from "./workspace.js";

export const NO_CONTRACT_ADVICE =
  "there are tools, and no contract limits them; `aclint tools list` shows them, and `aclint init --from PATH` drafts one";

/** Searches files, folders and globs. With none given, it searches `cwd`. */
function searchGiven(given: readonly string[], cwd: string) {
  const paths = given.some((path) => !path.startsWith("!")) ? given : [".", ...given];
  const view = new WorkingTree();
  const starts = paths.map((path) => startOf(path, cwd, view));
  const away = starts.find((start) => !isWithin(cwd, start));
  const home = away === undefined ? cwd : view.kindOf(away) === "file" ? dirname(away) : away;
  const finder = new Finder(view, rootFor(home, starts));

  const search = finder.search(paths, cwd);
  const missing = search.unmatched.find(({ exists }) => !exists);
  if (missing) throw new Error(missing.reason);
  return { finder, search };
}

export async function listToolsIn(paths: readonly string[], workspace: Workspace): Promise<ToolList> {
  const { finder, search } = searchGiven(paths, workspace.cwd);
  const inventory = await finder.find(search);
  const contracts = inventory.tools.length > 0 ? contractsWithSources(finder, search.files, workspace) : [];
  return toToolList(inventory, finder, contracts, workspace.cwd);
}

export async function hasTools(paths: readonly string[], { cwd }: Workspace): Promise<boolean> {
  const { finder, search } = searchGiven(paths, cwd);
  return finder.findsAny(search);
}

/** The contracts that have `sources`: those in the repository's contract files, and those in the searched code. */
export function contractsWithSources(
  finder: Finder,
  searched: readonly string[],
  workspace: Workspace,
): PlacedContract[] {
  const { view, root } = finder;
  const isSearched = wouldBeSearched(workspace);
  // A table says "tools", so the finder's own first look spares most code a second reading.
  const scripts = searched.filter((file) => SCRIPT.files.test(file));
  const files = [...view.list(root).files.filter((file) => DATA.files.test(file)), ...scripts];
  return files.flatMap((file) => {
    try {
      const isCandidate = (carrierOf(file) === DATA || finder.mayHoldTools(file)) && isSearched(file);
      if (!isCandidate || !view.read(file).includes(TABLE_KEY)) return [];
      const { documents } = parseSource(view.read(file), file, workspace.config.wrappers);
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
