import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLEAN } from "../support/contracts.js";
import { branch, changesIn, commit, git, repository } from "../support/git.js";
import { aclint, project, writeFiles } from "../support/project.js";
import { sarifRun } from "../support/sarif.js";

const READS = `${CLEAN}permissions: [db:read]\n`;
const DELETES = `${CLEAN}permissions: [db:read, db:delete]\n`;

describe("diff OLD NEW", () => {
  const run = (...args) =>
    aclint(["diff", ...args], {
      cwd: project({ "old.yaml": READS, "new.yaml": DELETES, "bad.yaml": "a: [" }),
    });

  test("exits 1 on a widening, and 0 on a narrowing or no change", () => {
    expect(run("old.yaml", "new.yaml")).toMatchObject({
      status: 1,
      stdout:
        "widens: the permission db:delete was denied, and now runs without approval\n  --> new.yaml:4\n\nAuthority changes: 1 widens\n",
    });
    expect(run("new.yaml", "old.yaml").status).toBe(0);
    expect(run("old.yaml", "old.yaml")).toMatchObject({ status: 0, stdout: "No changes in authority\n" });
  });

  test.each(["text", "json", "markdown", "sarif"])(
    "a new side that cannot be read is exit 2 in %s",
    (format) => {
      const { status, stdout, stderr } = run("old.yaml", "bad.yaml", "--format", format);
      expect([status, stderr]).toEqual([
        2,
        expect.stringMatching(/^aclint: cannot compare "bad.yaml".*line 1: invalid YAML.*\n$/),
      ]);
      expect(stdout).not.toMatch(/no changes/i);
    },
  );

  test("writes Markdown and SARIF", () => {
    expect(run("old.yaml", "new.yaml", "--format", "markdown").stdout).toContain(
      "| 🔺 widens | new.yaml:4 | the permission db:delete",
    );
    expect(sarifRun(run("old.yaml", "new.yaml", "--format", "sarif").stdout).results).toMatchObject([
      { ruleId: "authority-widens" },
    ]);
  });

  test("names what is missing", () => {
    expect(run("old.yaml", "gone.yaml")).toMatchObject({
      status: 2,
      stderr: 'aclint: cannot read "gone.yaml": no such file or directory\n',
    });
    expect(run("old.yaml")).toMatchObject({ status: 2, stderr: expect.stringContaining("usage") });
  });
});

describe("diff --base", () => {
  const WIDENED = "the permission db:delete was denied, and now runs without approval";

  test("compares the working tree with the merge base, and touches neither", () => {
    const folder = repository({ "a/contract.yaml": READS, "b/contract.yaml": READS });
    git(folder, "branch", "topic");
    commit(folder, { "b/contract.yaml": CLEAN });
    git(folder, "switch", "--quiet", "topic");
    writeFiles(folder, {
      "a/contract.yaml": DELETES,
      "c/contract.json": '{"version": 1.2, "workflow": "c"}',
    });
    const status = git(folder, "status", "--porcelain");
    expect(changesIn(folder)).toEqual([
      `widens a/contract.yaml: ${WIDENED}`,
      'widens c/contract.json: the contract "c" is new, with 0 permissions and 0 side effects',
    ]);
    expect(changesIn(join(folder, "a"))).toEqual([`widens contract.yaml: ${WIDENED}`]);
    expect(changesIn(folder, "b")).toEqual([]);
    expect(changesIn(folder, "a/*.yaml")).toHaveLength(1);
    expect(git(folder, "status", "--porcelain")).toBe(status);
  });

  test("a moved file is no change, and a change inside it still shows", () => {
    expect(
      changesIn(
        branch({ "a/contract.yaml": READS }, { "a/contract.yaml": null, "é b/x.contract.yml": READS }),
      ),
    ).toEqual([]);
    expect(
      changesIn(
        branch({ "a/contract.yaml": READS }, { "a/contract.yaml": null, "b/contract.yaml": DELETES }),
      ),
    ).toEqual([`widens b/contract.yaml: ${WIDENED}`]);
  });

  test("a file renamed out of sight is a deletion", () => {
    expect(
      changesIn(branch({ "contract.yaml": READS }, { "contract.yaml": null, "policy.yaml": DELETES })),
    ).toEqual([expect.stringMatching(/^unclear contract.yaml: .* deleted/)]);
  });

  test.each([
    ["aclint.config.yaml", "ignore: [a]\n"],
    ["aclint.config.yaml", "include: [b]\n"],
  ])("leaving a contract out through %s hides nothing: %s", (file, text) => {
    const changes = changesIn(
      branch({ "a/contract.yaml": READS }, { [file]: text, "a/contract.yaml": DELETES }),
    );
    expect(changes.slice(0, 2)).toEqual([
      `widens a/contract.yaml: ${WIDENED}`,
      "unclear a/contract.yaml: this contract is now left out of linting",
    ]);
  });

  test("a broken file that was ignored all along stays out, but a contract does not", () => {
    const before = {
      "aclint.config.yaml": "ignore: [broken/]\n",
      "contract.yaml": READS,
      "broken/contract.yaml": "a: [",
    };
    expect(changesIn(branch(before, { "broken/contract.yaml": "b: [" }))).toEqual([]);
    expect(changesIn(branch(before, { "broken/new.contract.yaml": DELETES }))).toEqual([
      expect.stringMatching(/^widens broken.new/),
    ]);
  });

  test("a .gitignore hides no tracked contract, from the diff or from the linter", () => {
    const cwd = branch({ "a/contract.yaml": READS }, { ".gitignore": "a/\n", "a/contract.yaml": DELETES });
    expect(changesIn(cwd)).toEqual([`widens a/contract.yaml: ${WIDENED}`]);
    expect(aclint([], { cwd }).stdout).toContain("AC101");
  });

  test("a moved contract is followed, even when another takes its place", () => {
    const other = CLEAN.replace("name: a", "name: other");
    expect(
      changesIn(branch({ "a/contract.yaml": READS }, { "a/contract.yaml": other, "b/contract.yaml": READS })),
    ).toEqual([expect.stringMatching(/^widens a.*"other" is new/)]);
  });

  test("a linked folder and a submodule are no change, until the submodule moves", () => {
    const folder = repository({ "real/contract.yaml": READS });
    symlinkSync("real", join(folder, "link"));
    git(
      folder,
      "-c",
      "protocol.file.allow=always",
      "submodule",
      "add",
      repository({ "contract.yaml": READS }),
      "sub",
    );
    commit(folder, {});
    expect([changesIn(folder), changesIn(folder, "link")]).toEqual([[], []]);
    commit(join(folder, "sub"), { "contract.yaml": DELETES });
    expect(changesIn(folder)).toEqual([expect.stringMatching(/^unclear sub: this submodule/)]);
  });

  test("a harmless override does not mask a move under a lenient one", () => {
    const lenient = "overrides:\n  - {files: [legacy], rules: {AC002: off}}\n";
    const after = {
      "a/contract.yaml": null,
      "legacy/contract.yaml": READS,
      "aclint.config.yaml": `${lenient}  - {files: [nothing], rules: {AC002: off}}`,
    };
    expect(
      changesIn(branch({ "a/contract.yaml": READS, "aclint.config.yaml": lenient }, after)).at(-1),
    ).toContain('for "legacy/contract.yaml"');
  });

  test("an edit to the target of a linked contract shows", () => {
    const folder = repository({ "policy.yaml": READS });
    symlinkSync("policy.yaml", join(folder, "contract.yaml"));
    commit(folder, {});
    writeFiles(folder, { "policy.yaml": DELETES });
    expect(changesIn(folder)).toEqual([`widens contract.yaml: ${WIDENED}`]);
  });

  test.each([
    ["", "rules: {irreversible-without-approval: off}", "AC302 is turned down from warning to off"],
    ["rules: {AC302: error}", "", "AC302 is turned down from error to warning"],
    [
      "",
      "overrides: [{files: [later], rules: {AC302: note}}]",
      'AC302 is turned down from warning to note for "later"',
    ],
    [
      "rules: {AC301: {options: {terms: [a, b]}}}",
      "rules: {AC301: {options: {terms: [a]}}}",
      "the options of AC301 changed",
    ],
    ["", "ignore: [later]", '"later" is now ignored'],
    ["schemas: [team.json]", "", 'the schema "team.json" is no longer checked'],
  ])("a loosened setting is unclear, and its mirror is not: %j to %j", (before, after, message) => {
    const between = (from, to) =>
      changesIn(
        branch(
          { "contract.yaml": READS, "team.json": "{}", "aclint.config.yaml": from },
          { "aclint.config.yaml": to },
        ),
      );
    expect(between(before, after)).toEqual([`unclear aclint.config.yaml: ${message}`]);
    expect(between(after, before)).toEqual([]);
  });

  test("so is a move under a lenient override, and an edit to a team's schema", () => {
    const before = {
      "a/contract.yaml": READS,
      "team.json": '{"required": ["risk"]}',
      "aclint.config.yaml": "schemas: [team.json]\noverrides: [{files: [legacy], rules: {AC302: off}}]",
    };
    expect(
      changesIn(
        branch(before, { "a/contract.yaml": null, "legacy/contract.yaml": READS, "team.json": "{}" }),
      ),
    ).toEqual([
      'unclear aclint.config.yaml: AC302 is turned down from warning to off for "legacy/contract.yaml"',
      "unclear team.json: this schema, which contracts are checked against, changed",
    ]);
  });

  test("a new baseline entry is unclear, but not one that moved with its file", () => {
    const baseline = (files) => JSON.stringify({ version: 1, files });
    const before = {
      "a/contract.yaml": READS,
      "aclint.baseline.json": baseline({ "a/contract.yaml": { AC101: ["db:write"] } }),
    };
    const after = {
      "a/contract.yaml": null,
      "b/contract.yaml": READS,
      "aclint.baseline.json": baseline({ "b/contract.yaml": { AC101: ["db:write", "db:drop"] } }),
    };
    expect(changesIn(branch(before, after))).toEqual([
      'unclear aclint.baseline.json: the baseline now excuses "AC101 db:drop" in "b/contract.yaml"',
    ]);
  });

  test.each(["nowhere", "--output=made", "$(touch made)"])(
    "the missing revision %s is exit 2, with how to fix it",
    (revision) => {
      const cwd = repository({ "contract.yaml": READS });
      expect(aclint(["diff", `--base=${revision}`], { cwd })).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/no revision.*git fetch/),
      });
      expect(git(cwd, "status", "--porcelain")).toBe("");
    },
  );

  test("comparing nothing never passes", () => {
    expect(
      aclint(["diff", "--base", "main", "typo"], { cwd: repository({ "contract.yaml": READS }) }),
    ).toMatchObject({ status: 2, stdout: "" });
    expect(aclint(["diff", "--base", "main"], { cwd: project() })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("not a git repository"),
    });
  });
});
