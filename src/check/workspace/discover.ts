import { MAX_BYTES } from "../../base/source/faults.js";
import { quote } from "../../base/text/escape.js";
import { carrierOf, CARRIERS, type Wrappers } from "../../carriers/index.js";
import { relativeTo, repositoryRoot } from "../../repository/paths.js";
import { targetOf } from "../../repository/target.js";
import type { RepositoryView } from "../../repository/view.js";
import { leftOutBelow } from "../../agents/left-out.js";
import type { ContractSearch } from "../../agents/sources.js";
import { type GlobMatch, type Matcher, picks, selection } from "./patterns.js";
import type { Workspace } from "./workspace.js";

/** What one file, folder or glob leads to, by names alone. */
export interface Search {
  /** Absolute. */
  readonly files: readonly string[];
  /** Whether it named a file outright. Such a file is never passed over. */
  readonly isNamed: boolean;
  /** What to say if none of the files holds a contract. Checking nothing never passes. */
  readonly ifNone: string;
  /** What was looked for, where the path does not say. */
  readonly hint?: string;
  /** One sentence for each folder that could not be read. */
  readonly failures: readonly string[];
}

/** What to say of a search that gave no contract. */
export const whyNone = ({ ifNone, hint }: Search, why = hint) =>
  why === undefined ? ifNone : `${ifNone}: ${why}`;

const USUAL_NAMES = "contract.yaml or *.contract.yaml (or .yml, .json), and no code defines one";

/** Finds the files that may hold contracts. With no paths, it searches `cwd`. */
export function searchPaths(paths: readonly string[], workspace: Workspace, view: RepositoryView): Search[] {
  const { cwd, config } = workspace;
  const { includes, ignoresBelow } = selection(workspace);

  function search(start: string, pickOf: (file: string) => GlobMatch, ifNone: string): Search {
    const { files, unreadable } = view.list(start);
    const ignores = ignoresBelow(start);
    const isLeftOut = leftOutIn(start, workspace, view);
    return {
      files: files.filter((file) => isSearched(start, file, pickOf, isLeftOut) && !ignores(file)),
      isNamed: false,
      ifNone,
      failures: unreadable
        .filter(({ folder }) => !ignores(folder, "folder"))
        .map(({ folder, reason }) => `cannot search ${quote(relativeTo(cwd, folder) || ".")}: ${reason}`),
    };
  }

  return (paths.length > 0 ? paths : ["."]).map((path) => {
    const target = targetOf(path, cwd, view);
    const { kind, start } = target;
    if (kind === "file")
      return { files: [start], isNamed: true, ifNone: `no contracts in ${quote(path)}`, failures: [] };
    const names = config.include ? "`include` in the configuration" : USUAL_NAMES;
    if (kind === "folder")
      return {
        ...search(start, includes, `no contracts in ${quote(path)}`),
        hint: `nothing matches ${names}`,
      };

    if (target.kind !== "glob")
      return { files: [], isNamed: true, ifNone: `${quote(path)} does not exist`, failures: [] };
    const pickOf = picks([target.glob]);
    return search(start, (file) => pickOf(relativeTo(start, file)), `no contracts match ${quote(path)}`);
  });
}

/** Whether a search of the whole workspace would take a file. */
export const wouldBeSearched = (workspace: Workspace, view: RepositoryView) =>
  selectedBy(workspace, leftOutIn(workspace.root, workspace, view));

/** Whether a search of the whole workspace would pass over a file, whatever it holds. */
export function wouldBeLeftOut(workspace: Workspace, view: RepositoryView): (file: string) => boolean {
  const { root } = workspace;
  const [isLeftOut, ignores] = [leftOutIn(root, workspace, view), selection(workspace).ignoresBelow(root)];
  return (file) => isLeftOut(relativeTo(root, file)) || ignores(file);
}

/** The search for tools has left out the tests already. */
export const contractSearchOf = (workspace: Workspace): ContractSearch => ({
  isSearched: selectedBy(workspace, () => false),
  wrappers: workspace.config.wrappers,
});

function selectedBy(workspace: Workspace, isLeftOut: Matcher): (file: string) => boolean {
  const { includes, ignoresBelow } = selection(workspace);
  const ignores = ignoresBelow(workspace.root);
  return (file) => isSearched(workspace.root, file, includes, isLeftOut) && !ignores(file);
}

/** The same rule as the search for tools has, so that no agent is found whose contract is passed over. */
const leftOutIn = (start: string, { root }: Workspace, view: RepositoryView): Matcher =>
  leftOutBelow(start, view, repositoryRoot(start) ?? root);

function isSearched(
  start: string,
  file: string,
  pickOf: (file: string) => GlobMatch,
  isLeftOut: Matcher,
): boolean {
  const carrier = carrierOf(file);
  const pick = carrier && pickOf(file);
  return (
    pick !== undefined && carrier?.isSearched(relativeTo(start, file), pick === "named", isLeftOut) === true
  );
}

/** Whether a file is worth parsing. One that cannot be read is, so that checking it fails aloud. */
export function worthParsing(wrappers: Wrappers, view: RepositoryView): (file: string) => boolean {
  const tests = new Map(CARRIERS.map((carrier) => [carrier, carrier.mayHoldContract?.(wrappers)]));
  return (file) => {
    const carrier = carrierOf(file);
    const mayHoldContract = carrier && tests.get(carrier);
    if (!mayHoldContract) return true;
    try {
      const start = view.read(file);
      return mayHoldContract(start.length > MAX_BYTES ? view.read(file, "whole") : start);
    } catch {
      // A broken link to a script is some build's business: nothing can load a contract through it.
      return view.kindOf(file) !== undefined;
    }
  };
}
