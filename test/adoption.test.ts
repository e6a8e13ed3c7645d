import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contract, writeContracts } from "../bench/contracts.js";
import { commit, repository } from "./support/git.js";
import { aclint, writeFiles } from "./support/project.js";

test("a team with 200 agents and 300 findings adopts aclint without editing one", () => {
  const cwd = repository({ "aclint.config.yaml": "rules:\n  irreversible-without-approval: error\n" });
  const faultsOf = (seed) => (seed % 2 === 0 ? ["unguarded", "redundant"] : ["vague"]);
  writeContracts(cwd, 200, faultsOf);
  const run = (...args) => {
    const { status, stdout } = aclint(args, { cwd });
    return [status, stdout.trimEnd().split("\n").at(-1)];
  };
  expect(run()).toEqual([1, "200 files checked: 100 errors, 200 warnings; 100 fixable with --fix"]);

  const known = "200 files checked: no new findings; 300 known findings in the baseline";
  expect(run("--update-baseline")).toEqual([0, known]);
  expect(run("--fail-on", "note")).toEqual([0, known]);
  commit(cwd, {});

  writeFiles(cwd, { "agents/1/contract.yaml": contract(1, ["vague", "unguarded"]) });
  expect(run()).toEqual([1, "200 files checked: 1 error; 300 known findings in the baseline"]);
  // Baselining the new fault quiets the linter, but the reviewer is told of both.
  run("--update-baseline");
  expect(run("diff", "--base", "main")).toEqual([1, "Authority changes: 2 widen, 1 unclear"]);
  writeFiles(cwd, { "agents/1/contract.yaml": contract(1, ["vague"]) });

  const remaining = "200 known findings in the baseline";
  expect(run("--fix")).toEqual([
    0,
    `200 files checked: no new findings; 100 files fixed; ${remaining}; 101 baseline entries to remove with --prune-baseline`,
  ]);
  expect(readFileSync(join(cwd, "agents/0/contract.yaml"), "utf8")).toBe(contract(0, ["unguarded"]));
  expect(run("--prune-baseline")).toEqual([0, `200 files checked: no new findings; ${remaining}`]);
  expect(readFileSync(join(cwd, "aclint.baseline.json"), "utf8")).not.toContain("AC801");
  expect(run("diff", "--base", "main")).toEqual([0, "No changes in authority"]);
});
