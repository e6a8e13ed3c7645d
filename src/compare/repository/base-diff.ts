import { quote } from "../../base/text/escape.js";
import type { Catalogue } from "../../check/catalogue.js";
import { NO_CONFIG } from "../../check/config.js";
import { openWorkspace, type Workspace } from "../../check/workspace/workspace.js";
import type { Git } from "../../repository/git.js";
import { openSides } from "../../repository/sides.js";
import { widestFirst } from "../change.js";
import type { Comparison } from "../files.js";
import { compareContracts } from "./contracts.js";
import { loosenedChecks } from "./loosened-checks.js";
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
}

/** Compares the working tree with a commit: its contracts, and the settings that they are checked under. */
export async function diffAgainstBase(options: BaseDiff, catalogue: Catalogue): Promise<Comparison> {
  const { git, commit, workspace, baseline } = options;
  const { cwd } = workspace;
  const paths = options.paths.length > 0 ? options.paths : ["."];
  const sides = openSides(git, commit);
  // A configuration that was missing or broken allowed nothing, so all that the new one loosens is shown.
  const oldWorkspace = await openWorkspace(cwd, catalogue, options.config, sides.before).catch(
    (): Workspace => ({ cwd, root: cwd, config: NO_CONFIG }),
  );
  // Both sides are read with the wrappers of either, so that dropping one hides no contract.
  const [old, current] = [oldWorkspace.config.wrappers, workspace.config.wrappers];
  const wrappers = {
    functions: [...old.functions, ...current.functions],
    tags: [...old.tags, ...current.tags],
  };
  const before = new Side(sides.before, oldWorkspace, wrappers);
  const after = new Side(sides.after, workspace, wrappers);

  const scope = scopeOf(paths, before, after, git.root);
  const contracts = compareContracts(scope, before, after, sides.isUnchanged);
  const submodules = submoduleChanges(paths, contracts.files, sides, after);
  const checked = contracts.files
    .filter((file) => after.has(file))
    .map((file) => after.nameOf(file))
    .map((file) => ({ file, origin: contracts.origins.get(file) ?? file }));
  const loosened = loosenedChecks({ before, after, contracts: checked, baseline }, catalogue);

  const candidates = new Set(contracts.files);
  const holdsContracts = (file: string) =>
    candidates.has(file) &&
    (scope.named.has(file) || after.holdsContracts(file) || before.holdsContracts(file));
  const mayHoldMore = sides.isSparse || submodules.mayHoldContracts;
  const emptyPaths = mayHoldMore
    ? []
    : paths.filter((_, index) => !scope.byPath[index]?.some(holdsContracts));
  return {
    changes: widestFirst([...contracts.changes, ...submodules.changes, ...loosened]),
    failures: [
      ...emptyPaths.map((path) => `no contracts in ${quote(path)} on either side`),
      ...scope.failures,
      ...before.failures,
      ...after.failures,
      ...contracts.failures,
    ],
  };
}
