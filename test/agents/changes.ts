import { expect } from "vitest";
import { RULES } from "../../rules/index.js";
import { Catalogue } from "../../src/check/catalogue.js";
import { openWorkspace } from "../../src/check/workspace/workspace.js";
import { diffAgainstBase } from "../../src/compare/repository/base-diff.js";
import { Git } from "../../src/repository/git.js";
import { commit, git, repository } from "../support/git.js";

/** What changes when the second set of files is committed over the first, compared in this process. */
export async function changes(before, after, kinds = /agent|tool|server|open_place/) {
  const cwd = repository(before);
  const options = { git: new Git(cwd), commit: git(cwd, "rev-parse", "HEAD"), paths: [], withTools: true };
  commit(cwd, after);
  const catalogue = new Catalogue(RULES);
  const comparison = await diffAgainstBase(
    { ...options, workspace: await openWorkspace(cwd, catalogue) },
    catalogue,
  );
  expect(comparison.failures).toEqual([]);
  return comparison.changes
    .filter(({ kind }) => kinds.test(kind))
    .map(({ direction, message }) => `${direction}: ${message}`);
}

export const directions = async (before, after) =>
  (await changes(before, after)).map((change) => change.split(":")[0]);
