import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLEAN } from "../support/contracts.js";
import { aclint, project } from "../support/project.js";

const DRAFT = `${CLEAN}provisional: true\n`;
const drafts = (...names) => Object.fromEntries(names.map((name) => [name, DRAFT]));
const checked = (cwd, ...args) =>
  JSON.parse(aclint([...args, "--format", "json"], { cwd }).stdout).findings.map(({ file }) => file);

test("a folder is searched for contract names, in dot folders too", () => {
  const wanted = [".agents/contract.yml", "a/CONTRACT.YAML", "a/b.contract.yaml", "contract.yaml"];
  expect(
    checked(
      project(
        drafts(
          ...wanted,
          "subcontract.yaml",
          "contract.yaml.bak",
          "node_modules/x/contract.yaml",
          ".git/contract.yaml",
        ),
      ),
    ),
  ).toEqual(wanted);
});

test(".gitignore counts from the repository's root down, but never against what is named", () => {
  const cwd = project({
    ".git/HEAD": "",
    ".gitignore": "\ufeffbuild/\r\n*.tmp.contract.yaml\r\n",
    "a/.gitignore": "!keep.tmp.contract.yaml\n/old\n",
    ...drafts(
      "build/contract.yaml",
      "a/x.tmp.contract.yaml",
      "a/keep.tmp.contract.yaml",
      "a/old/contract.yaml",
      "a/b/old/contract.yaml",
    ),
  });
  expect(checked(cwd)).toEqual(["a/b/old/contract.yaml", "a/keep.tmp.contract.yaml"]);
  expect(checked(join(cwd, "a"))).toEqual(["b/old/contract.yaml", "keep.tmp.contract.yaml"]);
  expect(checked(cwd, "build", "a/x.tmp.contract.yaml")).toEqual([
    "build/contract.yaml",
    "a/x.tmp.contract.yaml",
  ]);
});

test("a loop of links is survived, a linked file is checked, and a broken link is named", () => {
  const cwd = project(drafts("a/contract.yaml", "policy.yaml"));
  symlinkSync("..", join(cwd, "a/up"));
  symlinkSync("policy.yaml", join(cwd, "b.contract.yaml"));
  expect(checked(cwd)).toEqual(["a/contract.yaml", "b.contract.yaml"]);
  symlinkSync("c.contract.yaml", join(cwd, "c.contract.yaml"));
  expect(aclint([], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot read "c.contract.yaml"'),
    stdout: expect.stringContaining("2 files checked"),
  });
});

test("an existing path is a path, and anything else may be a glob", () => {
  const cwd = project({
    ...drafts("a(1).yaml", "[id].yaml", "i.yaml", "x/one.yml", "x/y/contract.yaml", "x/y/other.yaml"),
    "x/notes.md": "",
  });
  expect(checked(cwd, "a(1).yaml", "[id].yaml", "./a(1).yaml")).toEqual(["a(1).yaml", "[id].yaml"]);
  expect(checked(cwd, "x/*")).toEqual(["x/one.yml", "x/y/contract.yaml"]);
  expect(checked(cwd, "./**/o*.{yml,yaml}")).toEqual(["x/one.yml", "x/y/other.yaml"]);
});

test.each(["gone.yaml", "*.json", "empty", "gone/*.yaml", "contract.yaml/x"])(
  "%s is exit 2 by name, and the good file is still reported",
  (path) => {
    const cwd = project({ ...drafts("contract.yaml"), "empty/notes.md": "" });
    expect(aclint([path, "contract.yaml"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`"${path}"`),
      stdout: expect.stringContaining("AC810"),
    });
  },
);

test("checking nothing never passes", () => {
  expect(aclint(["--fail-on", "never"], { cwd: project() })).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("no contracts"),
  });
});

test("an unparsable file is exit 1, and hides nothing", () => {
  const cwd = project({ "a.contract.yaml": "a: [", ...drafts("b.contract.yaml") });
  expect(aclint([], { cwd })).toMatchObject({ status: 1, stdout: expect.stringMatching(/AC001[^]*AC810/) });
});

test("include replaces the default names, and ignore prunes a search but not a named file", () => {
  const cwd = project({
    "aclint.config.yaml":
      'include: [agents/*.yaml, teams/, "!agents/skip.yaml"]\nignore: [./teams/old/, "*.wip.yaml"]\n',
    ...drafts(
      "contract.yaml",
      "agents/a.yaml",
      "agents/skip.yaml",
      "agents/b.wip.yaml",
      "teams/x/contract.yaml",
      "teams/x/other.yaml",
      "teams/old/contract.yaml",
    ),
  });
  expect(checked(cwd)).toEqual(["agents/a.yaml", "teams/x/contract.yaml"]);
  expect(checked(join(cwd, "agents"))).toEqual(["a.yaml"]);
  expect(checked(cwd, "agents/b.wip.yaml", "teams/old")).toEqual([
    "agents/b.wip.yaml",
    "teams/old/contract.yaml",
  ]);
});
