import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLEAN } from "../support/contracts.js";
import { branch, changesIn, commit, git, link, repository } from "../support/git.js";
import { aclint, project, writeFiles } from "../support/project.js";

const named = (name, ...permissions) =>
  `${CLEAN.replace("name: a", `name: ${name}`)}permissions: [${permissions}]\n`;
const [LOW, HIGH] = [named("low", "db:read"), named("high", "db:read", "db:export")];
const WIDENED = "the permission db:export was denied, and now runs without approval";
const linted = (cwd, ...args) => aclint(["--format", "json", ...args], { cwd });

describe("in a git hook that enters a folder", () => {
  const files = { "contract.yaml": LOW, "sub/contract.yaml": HIGH };
  const diffIn = (top, env) => aclint(["diff", "--base", "main"], { cwd: join(top, "sub"), env });
  const UNCHANGED = { status: 0, stderr: "", stdout: expect.stringContaining("No changes") };

  test("of a linked worktree", () => {
    const [main, linked] = [repository(files), join(project(), "linked")];
    git(main, "worktree", "add", linked);
    const GIT_DIR = join(main, ".git/worktrees/linked");
    expect(diffIn(linked, { GIT_DIR, GIT_INDEX_FILE: join(GIT_DIR, "index") })).toMatchObject(UNCHANGED);
  });

  test("with paths from the top", () => {
    const env = { GIT_DIR: ".git", GIT_WORK_TREE: ".", GIT_INDEX_FILE: ".git/index" };
    expect(diffIn(repository(files), env)).toMatchObject(UNCHANGED);
  });

  test("where only the variables say where the repository is", () => {
    const top = repository(files);
    renameSync(join(top, ".git"), join(top, "store"));
    expect(diffIn(top, { GIT_DIR: "../store", GIT_WORK_TREE: ".." })).toMatchObject(UNCHANGED);
  });
});

describe("a path on both sides is compared with itself", () => {
  test("when two files swap their contents", () => {
    const cwd = branch(
      { "a/contract.yaml": LOW, "b/contract.yaml": HIGH },
      { "a/contract.yaml": HIGH, "b/contract.yaml": LOW },
    );
    expect(changesIn(cwd)).toEqual([
      `widens a/contract.yaml: ${WIDENED}`,
      "narrows b/contract.yaml: the permission db:export is now denied",
    ]);
  });

  test("when contracts move along a chain of paths", () => {
    const before = { "a/contract.yaml": LOW, "b/contract.yaml": HIGH };
    const cwd = branch(before, { "c/contract.yaml": LOW, "a/contract.yaml": HIGH, "b/contract.yaml": null });
    expect(changesIn(cwd)).toEqual([`widens a/contract.yaml: ${WIDENED}`]);
  });

  const FOLDERS = { "low/contract.yaml": LOW, "high/contract.yaml": HIGH };
  test.each([
    ["a linked folder", { live: link("low") }, { live: link("high") }, "live"],
    ["a folder that becomes a link", { "live/contract.yaml": LOW }, { live: link("high") }, "live"],
    [
      "a link that becomes a folder",
      { live: link("low") },
      { live: null, "live/contract.yaml": HIGH },
      "live",
    ],
    [
      "a link behind a link",
      { live: link("env"), "env/now": link("../low") },
      { "env/now": link("../high") },
      "env/now",
    ],
    [
      "a link through a link",
      { "x/contract.yaml": link("../to/contract.yaml"), to: link("low") },
      { to: link("high") },
      "x",
    ],
  ])("through %s", (_, before, after, folder) => {
    expect(changesIn(branch({ ...FOLDERS, ...before }, after))).toContain(
      `widens ${folder}/contract.yaml: ${WIDENED}`,
    );
  });

  test("when the link itself is the path asked for, or its target is outside that path", () => {
    const before = { ...FOLDERS, "agents/live": link("../low"), "agents/contract.yaml": CLEAN };
    for (const after of [{ "agents/live": link("../high") }, { "low/contract.yaml": HIGH }]) {
      const cwd = branch(before, after);
      for (const path of ["agents", "agents/live"])
        expect(changesIn(cwd, path)).toEqual([`widens agents/live/contract.yaml: ${WIDENED}`]);
    }
  });

  test.each([
    ["lies in node_modules", "node_modules/a", "contract.yaml", {}],
    [
      "is a contract only by that path",
      "low",
      "a.yaml",
      { "aclint.config.yaml": 'include: ["live/*.yaml"]', first: link("low") },
    ],
  ])("when a link stays, and the file behind it %s", (_, folder, name, more) => {
    const before = { "contract.yaml": CLEAN, live: link(folder), [`${folder}/${name}`]: LOW, ...more };
    expect(changesIn(branch(before, { [`${folder}/${name}`]: HIGH }))).toEqual([
      `widens live/${name}: ${WIDENED}`,
    ]);
  });

  test("but a link that comes, goes or loops is no change", () => {
    const cwd = branch(
      { ...FOLDERS, old: link("low"), "low/up": link("..") },
      { old: null, live: link("high"), self: link("self") },
    );
    expect(changesIn(cwd)).toEqual([]);
  });

  test("even if git has been told not to look at it", () => {
    const cwd = repository({ "contract.yaml": LOW });
    git(cwd, "update-index", "--assume-unchanged", "contract.yaml");
    writeFiles(cwd, { "contract.yaml": HIGH });
    expect(changesIn(cwd)).toEqual([`widens contract.yaml: ${WIDENED}`]);
  });
});

describe("a submodule", () => {
  const MOVED = "unclear sub: this submodule is at another commit, and what it holds is not compared";
  const pointAt = (cwd, digit) => {
    git(cwd, "update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},sub`);
    git(cwd, "commit", "--quiet", "--message", "submodule");
  };

  test.each([
    ["is not checked out", {}],
    ["is ignored", { "aclint.config.yaml": "ignore: [sub]", ".gitignore": "sub\n" }],
  ])("that moves is unclear, even if it %s", (_, files) => {
    const cwd = repository({ "a/contract.yaml": LOW, ...files });
    mkdirSync(join(cwd, "sub"));
    pointAt(cwd, "1");
    git(cwd, "switch", "--quiet", "--create", "topic");
    expect(changesIn(cwd)).toEqual([]);
    pointAt(cwd, "2");
    expect([changesIn(cwd), changesIn(cwd, "sub"), changesIn(cwd, "a")]).toEqual([[MOVED], [MOVED], []]);
  });

  test("that is new is unclear, and so is a repository that git does not track", () => {
    const cwd = branch({ "contract.yaml": LOW }, {});
    pointAt(cwd, "1");
    git(cwd, "clone", "--quiet", repository({ "contract.yaml": HIGH }), "other");
    expect(changesIn(cwd)).toEqual([
      expect.stringMatching(/^unclear sub: this submodule is new/),
      expect.stringMatching(/^unclear other: this is another repository/),
    ]);
  });
});

test("git's spelling of the root does not matter", () => {
  const cwd = branch({ "a/contract.yaml": LOW }, { "a/contract.yaml": HIGH });
  // On Windows git says C:/repo where Node says C:\repo. This git too spells the root in a way that Node does not.
  const bin = project();
  const real = git(cwd, "--exec-path");
  const script = `#!/bin/sh\ncase "$*" in *--show-toplevel*) echo "/$(${real}/git "$@")/.";; *) exec ${real}/git "$@";; esac\n`;
  writeFileSync(join(bin, "git"), script, { mode: 0o755 });
  const { stdout } = aclint(["diff", "--base", "main"], {
    cwd: join(cwd, "a"),
    env: { PATH: `${bin}:${process.env.PATH}` },
  });
  expect(stdout).toMatch(
    new RegExp(`^widens: ${WIDENED}\n  --> contract.yaml:4\n\nAuthority changes: 1 widens`),
  );
});

describe("git says which files exist", () => {
  test("a tracked contract is linted in spite of .gitignore, and an untracked one is not", () => {
    const cwd = repository({ ".gitignore": "build/\n", "agents/build/contract.yaml": CLEAN });
    writeFiles(cwd, { "agents/build/x.contract.yaml": "a: [", "build/contract.yaml": "a: [" });
    expect(JSON.parse(linted(cwd).stdout)).toEqual({ files: 1, findings: [] });
    expect(JSON.parse(linted(cwd, "build").stdout).findings).toMatchObject([{ rule: "AC001" }]);
  });

  test("a sparse checkout deletes nothing, and hides no change outside it", () => {
    const cwd = branch({ "a/notes.md": "", "b/contract.yaml": LOW }, {});
    git(cwd, "sparse-checkout", "set", "a");
    expect(changesIn(cwd)).toEqual([]);
    git(cwd, "sparse-checkout", "disable");
    commit(cwd, { "b/contract.yaml": HIGH });
    git(cwd, "sparse-checkout", "set", "a");
    expect(changesIn(cwd)).toEqual([`widens b/contract.yaml: ${WIDENED}`]);
  });

  test.each([
    ["folder", "live", (to) => link(to), "live/contract.yaml"],
    ["file", "contract.yaml", (to) => link(`${to}/contract.yaml`), "contract.yaml"],
  ])("a link that now leads to another %s outside a sparse checkout is seen", (_, name, linkTo, file) => {
    const before = { "low/contract.yaml": LOW, "high/contract.yaml": HIGH, "a/notes.md": "" };
    const cwd = branch({ ...before, [name]: linkTo("low") }, { [name]: linkTo("high") });
    git(cwd, "sparse-checkout", "set", "a");
    expect(changesIn(cwd)).toEqual([`widens ${file}: ${WIDENED}`]);
  });

  test("a worktree inside the repository, listed in .git/info/exclude, is left out", () => {
    const cwd = repository({ "contract.yaml": LOW });
    git(cwd, "worktree", "add", "--quiet", "trees/other");
    appendFileSync(join(cwd, ".git/info/exclude"), "trees/\n");
    expect([JSON.parse(linted(cwd).stdout).files, changesIn(cwd)]).toEqual([1, []]);
  });

  test("a tracked file that is gone from the disk is deleted, not unreadable", () => {
    const cwd = repository({ "a/contract.yaml": LOW, "b/contract.yaml": HIGH });
    rmSync(join(cwd, "b/contract.yaml"));
    expect(linted(cwd).status).toBe(0);
    expect(changesIn(cwd)).toEqual([expect.stringMatching(/^unclear b.*deleted/)]);
  });

  test("a search runs no program that a repository's configuration names", () => {
    const cwd = repository({ "contract.yaml": LOW });
    git(cwd, "config", "core.fsmonitor", "touch ran; false");
    symlinkSync("ran", join(cwd, "ran.contract.yaml"));
    expect(linted(cwd).stderr).toContain('cannot read "ran.contract.yaml"');
  });
});

describe("a name alone does not make a contract", () => {
  const OTHERS = {
    "data.contract.yaml":
      "apiVersion: v3\nkind: DataContract\nid: orders\nversion: 1.0.0\nstatus: active\nservers: []\n",
    "pact.contract.json":
      '{"consumer": {"name": "a"}, "provider": {"name": "b"}, "interactions": [], "x-a": 1}',
    "abi/contract.json":
      '[{"type": "function", "name": "f", "inputs": [], "outputs": [], "stateMutability": "view"}]',
  };

  test("a search passes over other formats, and counts them", () => {
    expect(aclint([], { cwd: project({ ...OTHERS, "contract.yaml": CLEAN }) })).toMatchObject({
      status: 0,
      stdout: "1 file checked: no findings; 3 files of some other format passed over\n",
    });
    expect(aclint([], { cwd: project(OTHERS) })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/no contracts.*some other format/),
    });
  });

  test.each(Object.keys(OTHERS))("%s, named outright, is one error that says so", (file) => {
    expect(JSON.parse(linted(project(OTHERS), file).stdout).findings).toMatchObject([
      { rule: "AC000", message: expect.stringContaining("some other format") },
    ]);
  });

  test("what was meant to be a contract is never passed over", () => {
    const telling = [
      "permissions",
      "Side-Effects",
      "aprovals",
      "approval_points",
      "constraint",
      "guardrails",
      "lifecycle",
      "x-aclint",
    ];
    const texts = [
      ...telling.map((key) => `a: 1\nb: 2\nc: 3\n${key}: 4`),
      "",
      "{}",
      "[]",
      "text",
      "a: [",
      "version: 7\nname: a",
      `a: 1\n---\n${CLEAN}`,
    ];
    const cwd = project(Object.fromEntries(texts.map((text, index) => [`${index}.contract.yaml`, text])));
    const { files, findings } = JSON.parse(linted(cwd).stdout);
    expect([files, new Set(findings.map(({ file }) => file)).size]).toEqual([texts.length, texts.length]);
  });

  test("editing one is no change, and a contract that turns into one is deleted", () => {
    const before = { ...OTHERS, "contract.yaml": LOW };
    expect(
      changesIn(branch(before, { "data.contract.yaml": `${OTHERS["data.contract.yaml"]}team: b\n` })),
    ).toEqual([]);
    expect(
      changesIn(
        branch(before, { "contract.yaml": OTHERS["data.contract.yaml"], "data.contract.yaml": CLEAN }),
      ),
    ).toEqual([
      expect.stringMatching(/^widens data.contract.yaml: the contract "a" is new/),
      expect.stringMatching(/^unclear contract.yaml: the contract "low" is deleted/),
    ]);
  });
});
