import { resolve } from "node:path";
import type { Finder } from "../../agents/finder.js";
import { finderFor } from "../../agents/given-paths.js";
import { startOf } from "../../agents/search.js";
import { isWithin } from "../../repository/paths.js";
import type { RepositoryView } from "../../repository/view.js";
import { AgentGraph } from "../agent-graph.js";
import { codePlaces } from "./code-places.js";
import { selection } from "./patterns.js";
import type { Workspace } from "./workspace.js";

export interface FoundAgents {
  readonly graph: AgentGraph;
  readonly hasTools: boolean;
  /** For each path, the files that were searched. */
  readonly filesByPath: ReadonlyMap<string, readonly string[]>;
  /** The files whose every agent is in view. One outside the paths may share a tool, so part of a workspace has none. */
  readonly complete: ReadonlySet<string>;
}

/** `find` does not read a file again that was read through the `view` given back. */
export function agentSearch(paths: readonly string[], workspace: Workspace, view: RepositoryView) {
  const finder = finderFor(paths, workspace.cwd, view);
  return { view: finder.sharedView(), find: () => findAgents(finder, paths, workspace) };
}

/** Finds the agents in files, folders and globs, apart from what the configuration ignores. */
async function findAgents(
  finder: Finder,
  paths: readonly string[],
  workspace: Workspace,
): Promise<FoundAgents> {
  const { cwd, root } = workspace;
  const { ignoresBelow } = selection(workspace);
  const searches = paths.map((path) => {
    const search = finder.search([path], cwd);
    const ignores = ignoresBelow(startOf(path, cwd, finder.view));
    const files = search.files.filter((file) => search.named.has(file) || !ignores(file));
    return { path, files, named: [...search.named], isWhole: isWithin(resolve(cwd, path), root) };
  });
  const searched = new Set(searches.flatMap(({ files }) => files));
  const found = await finder.find({
    files: [...searched],
    named: new Set(searches.flatMap(({ named }) => named)),
    open: [],
    unmatched: [],
  });
  const graph = new AgentGraph(
    found,
    await codePlaces([...found.agents, ...found.tools, ...found.open], finder, cwd),
  );
  // A tool's code may lead into a file that the configuration ignores.
  for (const file of graph.files.keys())
    if (!searched.has(file) && ignoresBelow(root)(file)) graph.files.delete(file);
  return {
    graph,
    hasTools: found.tools.length > 0 || found.agents.some(({ permissions }) => !permissions),
    filesByPath: new Map(searches.map(({ path, files }) => [path, files])),
    complete: new Set(searches.flatMap(({ files, isWhole }) => (isWhole ? files : []))),
  };
}
