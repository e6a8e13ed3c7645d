import { expect } from "vitest";
import { RULES } from "../../rules/index.js";
import { Catalogue } from "../../src/check/catalogue.js";
import { openWorkspace } from "../../src/check/workspace/workspace.js";
import { diffAgainstBase } from "../../src/compare/repository/base-diff.js";
import { Git } from "../../src/repository/git.js";
import { commit, git, repository } from "../support/git.js";

/** Compares a working tree with a commit, in this process. */
export async function compareWith(cwd, base, options = {}) {
  const catalogue = new Catalogue(RULES);
  const workspace = await openWorkspace(cwd, catalogue);
  return diffAgainstBase(
    { git: new Git(cwd), commit: base, paths: [], withTools: true, workspace, ...options },
    catalogue,
  );
}

/** What changes when the second set of files is committed over the first. */
export async function changes(before, after, kinds = /agent|tool|server|open_place/) {
  const cwd = repository(before);
  const base = git(cwd, "rev-parse", "HEAD");
  commit(cwd, after);
  const comparison = await compareWith(cwd, base);
  expect(comparison.failures).toEqual([]);
  return comparison.changes
    .filter(({ kind }) => kinds.test(kind))
    .map(({ direction, message }) => `${direction}: ${message}`);
}

export const directions = async (before, after) =>
  (await changes(before, after)).map((change) => change.split(":")[0]);
