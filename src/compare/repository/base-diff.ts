import { resolve } from "node:path";
import { quote } from "../../base/text/escape.js";
import type { Catalogue } from "../../check/catalogue.js";

import { bareWorkspace, openWorkspace, type Workspace } from "../../check/workspace/workspace.js";
import type { Git } from "../../repository/git.js";
import { openSides, type Sides } from "../../repository/sides.js";
import { merged, widestFirst } from "../change.js";
import { type Comparison, hasNodes } from "../files.js";
import { withBindings } from "../inventory/bindings.js";
import { compareInventories } from "../inventory/compare.js";
import { SideReader } from "../inventory/read-sides.js";
import { compareContracts } from "./contracts.js";
import { loosenedChecks } from "./loosened-checks.js";
import { outsideConfigChanges } from "./outside-configs.js";
import { scopeOf } from "./scope.js";
import { Side } from "./side.js";
import { submoduleChanges } from "./submodules.js";

export interface BaseDiff {
  readonly git: Git;
  /** With none, every contract is new. */
  readonly commit: string | undefined;
  readonly workspace: Workspace;
  readonly paths: readonly string[];
  /** The configuration and the baseline, if they were named. */
  readonly config?: string;
  readonly baseline?: string;
  readonly withTools: boolean;
  /** From how many files of code on, it passes over what the change cannot affect. */
  readonly largeFrom?: number;
}

/** Compares the working tree with a commit: its contracts, the settings that they are checked under, and its agents. */
export async function diffAgainstBase(options: BaseDiff, catalogue: Catalogue): Promise<Comparison> {
  const { git, commit, workspace, baseline } = options;
  const { cwd } = workspace;
  const paths = options.paths.length > 0 ? options.paths : ["."];
  const sides = openSides(git, commit);
  // A configuration that was missing or broken allowed nothing, so all that the new one loosens is shown.
  const oldWorkspace = await openWorkspace(
    cwd,
    catalogue,
    options.config,
    sides.before,
    earlierBase(sides),
  ).catch(() => bareWorkspace(cwd));
  // Both sides are read with the wrappers of either, so that dropping one hides no contract.
  const [old, current] = [oldWorkspace.config.wrappers, workspace.config.wrappers];
  const wrappers = {
    functions: [...old.functions, ...current.functions],
    tags: [...old.tags, ...current.tags],
  };
  const before = new Side(sides.before, git.root, oldWorkspace, wrappers);
  const reader = options.withTools ? new SideReader(sides, options.largeFrom) : undefined;
  const after = new Side(reader?.view ?? sides.after, git.root, workspace, wrappers);

  const scope = scopeOf(paths, before, after, git.root);
  const contracts = compareContracts(scope, before, after, sides.isUnchanged);
  const submodules = submoduleChanges(paths, contracts.files, sides, after);
  const checked = contracts.files
    .filter((file) => after.has(file))
    .map((file) => after.nameOf(file))
    .map((file) => ({ file, origin: contracts.origins.get(file) ?? file }));
  const loosened = [
    ...loosenedChecks({ before, after, contracts: checked, baseline }, catalogue),
    ...outsideConfigChanges(before, after, sides.isTracked),
  ];

  const candidates = new Set(contracts.files);
  const holdsContracts = (file: string) =>
    candidates.has(file) &&
    (scope.named.has(file) || after.holdsContracts(file) || before.holdsContracts(file));
  const mayHoldMore = sides.isSparse || submodules.mayHoldContracts;
  const inventories = await reader?.read({ before: oldWorkspace, after: workspace });
  const inventory = inventories && (await compareInventories(inventories, sides.isUnchanged, cwd));
  // With agents there is something to compare, so only a path that leads nowhere is still a mistake.
  const hasAgents = inventory !== undefined && (hasNodes(inventory.extent) || inventory.extent.isPartial);
  const exists = (path: string) => [before, after].some(({ view }) => view.kindOf(resolve(cwd, path)));
  // A company may require the diff of every repository, and most have no agent.
  const mayBeEmpty = mayHoldMore || (inventory !== undefined && options.paths.length === 0);
  const emptyPaths = mayBeEmpty
    ? []
    : paths.filter(
        (path, index) => !scope.byPath[index]?.some(holdsContracts) && !(hasAgents && exists(path)),
      );

  const { ofContracts, ofNodes } = withBindings(contracts.changes, inventory?.changes ?? []);
  // Code that holds both a contract and tools has its suppressions compared twice.
  const changes = merged(ofContracts, ofNodes);
  return {
    changes: widestFirst([...changes, ...submodules.changes, ...loosened]),
    ...(inventory && {
      compared: { ...inventory.extent, hasContracts: contracts.files.some(holdsContracts) },
    }),
    failures: [
      ...emptyPaths.map(
        (path) => `no contracts${inventory ? " or tools" : ""} in ${quote(path)} on either side`,
      ),
      ...scope.failures,
      ...before.failures,
      ...after.failures,
      ...contracts.failures,
    ],
  };
}

/**
 * Reads a file that the old configuration extends, and that the commit lacks: a package's, or another checkout's.
 * If it is gone from the disk too, it counts as empty, so that the diff can still say that it was dropped.
 */
const earlierBase =
  ({ after, isTracked }: Sides) =>
  (file: string) =>
    after.kindOf(file) === "file" && !isTracked(file) ? after.read(file) : Buffer.alloc(0);
