import { basename } from "node:path";
import { type Change, widestFirst } from "../diff/change.js";
import { compareFiles, type Comparison } from "../diff/files.js";
import type { Catalogue } from "../lint/catalogue.js";
import { parseFile } from "../source/parse.js";
import { quote } from "../text/escape.js";
import { findContracts } from "./discover.js";
import type { Repository } from "./git.js";
import { loosenedChecks } from "./loosened-checks.js";
import { relativeTo } from "./paths.js";
import { committedSide, reachedBy, type Side, workingSide } from "./sides.js";
import type { Workspace } from "./workspace.js";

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
  const { repository, commit, workspace, paths } = options;
  const after = workingSide(repository, workspace);
  const before = await committedSide(repository, commit, after, options.config, catalogue);
  const nameOf = (file: string) => relativeTo(workspace.cwd, file);

  // What either side's configuration counts as a contract is compared, so that ignoring one hides nothing.
  const linted = new Set(findContracts(paths, workspace).files);
  const known = [...new Set([...before.files, ...after.files, ...linted])];
  const reached = (paths.length > 0 ? paths : ["."]).map((path) => {
    const [byOld, byNew] = [reachedBy(path, before.workspace), reachedBy(path, workspace)];
    return { path, byOld, files: known.filter((file) => byOld(file) || byNew(file)) };
  });
  const contracts = [...new Set(reached.flatMap(({ files }) => files))].sort();
  const [old, current] = [contentsOf(before, contracts), contentsOf(after, contracts)];

  const parseChanged = (side: Map<string, Buffer>, other: Map<string, Buffer>) =>
    [...side]
      .filter(([file, content]) => !other.get(file)?.equals(content))
      .map(([file, content]) => ({ file: nameOf(file), source: parseFile(content, file) }));
  const { changes, failures, origins } = compareFiles(parseChanged(old, current), parseChanged(current, old));

  // Whether .gitignore hid a file at the base is not known, so it is taken to have if none has changed.
  const gitignores = known.filter((file) => basename(file) === ".gitignore");
  const [oldIgnores, newIgnores] = [contentsOf(before, gitignores), contentsOf(after, gitignores)];
  const gitignoreChanged = [...newIgnores].some(([file, content]) => !oldIgnores.get(file)?.equals(content));
  const wasLinted = (file: string) => reached.some(({ byOld }) => byOld(file));
  const stillSelected = (paths.length > 0 ? paths : ["."]).map((path) => reachedBy(path, workspace));
  const hidden = [...current.keys()]
    .filter((file) => !linted.has(file) && wasLinted(file))
    .filter((file) => gitignoreChanged || !old.has(file) || !stillSelected.some((selects) => selects(file)))
    .map((file): Change => ({
      file: nameOf(file),
      direction: "unclear",
      message: "this contract is now left out of linting",
      line: 1,
    }));

  const checked = [...current.keys()]
    .map(nameOf)
    .map((file) => ({ file, origin: origins.get(file) ?? file }));
  const loosened = loosenedChecks(
    { before, after, contracts: checked, baseline: options.baseline },
    catalogue,
  );
  const empty = reached
    .filter(({ files }) => files.length === 0)
    .map(({ path }) => `no contracts in ${quote(path)} on either side`);
  return { changes: widestFirst([...changes, ...hidden, ...loosened]), failures: [...empty, ...failures] };
}

function contentsOf(side: Side, files: readonly string[]): Map<string, Buffer> {
  const present = files.filter((file) => side.has(file));
  return new Map(side.read(present).map((content, index) => [present[index] ?? "", content]));
}
