import { loadSource } from "../../contract/load.js";
import { type Change, type Kind, widestFirst } from "../change.js";
import { compareFiles, type Comparison } from "../files.js";
import type { Catalogue } from "../../check/catalogue.js";
import { parseFile } from "../../base/source/parse.js";
import { quote } from "../../base/text/escape.js";
import { scopeOf } from "./diff-scope.js";
import { Repository } from "../../compare/repository/git.js";
import { loosenedChecks } from "./loosened-checks.js";
import { relativeTo } from "../../repository/paths.js";
import { committedSide, contentsOf, isSame, workingSide } from "./sides.js";
import type { Workspace } from "../../check/workspace/workspace.js";

export interface BaseDiff {
  readonly repository: Repository;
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
  const { repository, commit, workspace, baseline } = options;
  const after = workingSide(repository, workspace);
  const before = await committedSide(repository, commit, after, options.config, catalogue);
  const nameOf = (file: string) => relativeTo(workspace.cwd, file);
  const unclear = (kind: Kind, file: string, message: string): Change => ({
    file: nameOf(file),
    direction: "unclear",
    kind,
    subject: nameOf(file),
    message,
  });

  const { contracts, nowHidden, isLinted, submodules, emptyPaths } = scopeOf(
    options.paths,
    before,
    after,
    repository,
  );
  const [old, current] = [contentsOf(before, contracts), contentsOf(after, contracts)];
  // A file that the team keeps out of linting may well be broken on purpose.
  const isComparable = (file: string) => {
    const content = current.get(file);
    return !content || isLinted(file) || loadSource(parseFile(content, file)).every(({ valid }) => valid);
  };
  const changed = contracts.filter((file) => !isSame(old.get(file), current.get(file)) && isComparable(file));
  const parsed = (side: Map<string, Buffer>) =>
    changed.flatMap((file) => {
      const content = side.get(file);
      return content ? { file: nameOf(file), source: parseFile(content, file) } : [];
    });
  const { changes, failures, origins } = compareFiles(parsed(old), parsed(current));

  const hidden = nowHidden.map((file) => ({
    ...unclear("configuration", file, "this contract is now left out of linting"),
    line: 1,
  }));
  const moved = submodules
    .filter(
      (folder) =>
        new Repository(folder).resolve("HEAD") !== (commit && repository.resolveEntry(commit, folder)),
    )
    .map((folder) =>
      unclear("submodule", folder, "this submodule is at another commit, and its contracts are not compared"),
    );
  const checked = [...current.keys()]
    .map(nameOf)
    .map((file) => ({ file, origin: origins.get(file) ?? file }));
  const loosened = loosenedChecks({ before, after, contracts: checked, baseline }, catalogue);
  return {
    changes: widestFirst([...changes, ...hidden, ...moved, ...loosened]),
    failures: [...emptyPaths.map((path) => `no contracts in ${quote(path)} on either side`), ...failures],
  };
}
