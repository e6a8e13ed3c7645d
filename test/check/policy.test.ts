import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lintFiles } from "../../lib/index.js";
import { noUnheldShell } from "../../examples/team-rule/no-unheld-shell.js";
import { CLEAN } from "../support/contracts.js";
import { branch, changesIn, link, write } from "../support/git.js";
import { aclint, project } from "../support/project.js";

/** It breaks AC201, a warning, and nothing else. */
const RISKY = `${CLEAN}risk: { level: high }\n`;
const OPEN_SHELL = JSON.stringify({ permissions: { allow: ["Bash"] } });
const COMPANY = {
  "policy/base.yaml": "rules: { AC201: error }\nlocked: [high-risk-without-approval, AC921]\n",
};
const extending = (more = "") => ({ "aclint.config.yaml": `extends: policy/base.yaml\n${more}` });

function found(files, ...args) {
  const { stdout, stderr } = aclint(["--format", "json", ...args], { cwd: project(files) });
  expect(stderr).toBe("");
  return JSON.parse(stdout).findings.map(({ severity, rule, file }) => `${severity} ${rule} ${file}`);
}

describe("extends", () => {
  test("a file is laid over the one that it extends, whose schemas are its own and whose patterns are the repository's", () => {
    const files = {
      "aclint.config.json": JSON.stringify({
        extends: "./policy/team.yml",
        rules: { AC201: "note" },
        ignore: ["b/"],
      }),
      "policy/team.yml": "\ufeffextends: company/base.yaml\r\nignore: [a/]\r\n",
      "policy/company/base.yaml": "overrides: [{ files: [c], rules: { AC201: off } }]\nschemas: [owner.json]",
      "policy/company/owner.json": '{ "required": ["x-owner"] }',
      ...Object.fromEntries(
        ["a", "b", "c"].map((folder) => [`${folder}/contract.yaml`, `${RISKY}x-owner: us`]),
      ),
      "d/contract.yaml": CLEAN,
    };
    expect(found(files)).toEqual(["note AC201 c/contract.yaml", "error AC000 d/contract.yaml"]);
  });

  test.each([
    [{}, 'aclint.config.yaml extends "policy/base.yaml", and there is no such file'],
    [
      { "policy/base.yaml": "extends: ../aclint.config.yaml" },
      'in a cycle: "aclint.config.yaml" extends "policy/base.yaml" extends "aclint.config.yaml"',
    ],
    [{ "policy/base.yaml": "extends: again/base.yaml", "policy/again": link(".") }, "in a cycle"],
    [{ "policy/base.yaml": "locked: [AC20l]" }, 'policy/base.yaml:1:10: there is no rule "AC20l"'],
  ])("a mistake is an error: %j", (files, message) => {
    const cwd = project({ ...extending(), "contract.yaml": CLEAN });
    write(cwd, files);
    expect(aclint([], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

describe("nothing turns a locked rule down", () => {
  const REPOSITORY = {
    ...COMPANY,
    ...extending(),
    "a/contract.yaml": RISKY,
    "a/.claude/settings.json": OPEN_SHELL,
    "b/contract.yaml": CLEAN,
  };
  const BOTH = ["error AC201 a/contract.yaml", "warning AC921 a/.claude/settings.json"];

  test.each([
    ["a setting", extending("rules: { AC201: off, AC921: note }")],
    ["an override", extending("overrides: [{ files: [a], rules: { AC201: warning, AC921: off } }]")],
    ["an ignore", extending("ignore: [a/]")],
    ["an include", extending("include: [b]")],
    ["an exclusion", extending('include: [., "!a"]')],
    ["a lock of its own", extending("rules: { AC201: note }\nlocked: [AC201]")],
    [
      "the file that locks it",
      { "policy/base.yaml": "rules: { AC201: error, AC921: off }\nignore: [a/]\nlocked: [AC201, AC921]" },
    ],
  ])("%s", (_, files) => {
    expect(found({ ...REPOSITORY, ...files }).sort()).toEqual(BOTH);
  });

  test("an ignore of everything, which is a failure only where the rule finds nothing", () => {
    const cwd = project({ ...REPOSITORY, ...extending('ignore: ["*"]') });
    const stdout = expect.stringContaining("AC201");
    expect(aclint([], { cwd })).toMatchObject({ status: 1, stdout, stderr: "" });
    const stderr = 'aclint: "gone" does not exist\n';
    expect(aclint([".", "gone"], { cwd })).toMatchObject({ status: 2, stdout, stderr });
    write(cwd, { "a/contract.yaml": CLEAN, "a/.claude/settings.json": "{}" });
    expect(aclint([], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("no contracts") });
  });

  test("a comment, which is reported", () => {
    const files = { ...REPOSITORY, "a/contract.yaml": `# aclint-disable-file AC201 -- later\n${RISKY}` };
    expect(found(files).sort()).toEqual([...BOTH, "warning AC005 a/contract.yaml"].sort());
  });

  test("a baseline, whether it is older than the lock or not", () => {
    const cwd = project({ ...REPOSITORY, "aclint.config.yaml": "" });
    expect(aclint(["--update-baseline"], { cwd }).status).toBe(0);
    write(cwd, extending());
    for (const args of [[], ["--update-baseline"]]) {
      expect(aclint(args, { cwd })).toMatchObject({
        status: 1,
        stdout: expect.stringContaining('"policy/base.yaml" locks this rule'),
      });
    }
  });

  const MALFORMED = `${CLEAN}x-aclint: { tools: { get: true }, tests: [{ tool: get, expect: allowed }] }`;

  test.each([
    ["off", extending("rules: { AC905: off }")],
    ["suppressed", { "a/contract.yaml": `# aclint-disable-file AC905 -- later\n${MALFORMED}` }],
    ["ignored", extending("ignore: [a/]")],
  ])("a malformed table that blinds it, while the rule that reports that is %s", (_, files) => {
    const repository = { ...REPOSITORY, "policy/base.yaml": "locked: [AC910]", "a/contract.yaml": MALFORMED };
    expect(found({ ...repository, ...files })).toContain("error AC905 a/contract.yaml");
  });

  const embedded = (more) =>
    `import { defineContract } from "aclint/runtime";
export default defineContract({ version: 1.2, system: { name: "a" }, lifecycle: { mode: "request-response" }, ${more} });`;

  test.each(["rules: { AC004: off }", "ignore: [a/]"])("a value known only at run time, with %s", (more) => {
    const files = { ...REPOSITORY, ...extending(more), "a/agent.ts": embedded("risk: riskOf()") };
    expect(found(files)).toContain("error AC201 a/agent.ts");
  });

  test("but such a value is no matter to a locked rule that has no use for it", () => {
    const policy = { "policy/base.yaml": "locked: [undeclared-tool, failing-test, understated-tool]" };
    const files = { ...policy, ...extending("rules: { AC004: off }") };
    expect(found({ ...files, "agent.ts": embedded("permissions: all()") })).toEqual([]);
  });

  test("ignored code that is too large to check, or an ignored contract that cannot be read", () => {
    const files = { ...COMPANY, ...extending("ignore: [a/]"), "contract.yaml": CLEAN };
    const padded = embedded('risk: { level: "high" }') + " ".repeat(3_000_000);
    expect(found({ ...files, "a/agent.ts": padded })).toEqual(["error AC001 a/agent.ts"]);
    const cwd = project(files);
    write(cwd, { "a/contract.yaml": link("gone") });
    expect(aclint([], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("cannot read") });
  });

  test("the repository's configuration, when the company names its own", () => {
    const named = join(project(COMPANY), "policy/base.yaml");
    expect(
      found({ ...REPOSITORY, "aclint.config.yaml": "rules: { AC201: off }" }, "--config", named).sort(),
    ).toEqual(BOTH);
  });

  test("it can be raised, and an ignored file is checked for nothing else and never fixed", () => {
    const files = {
      ...REPOSITORY,
      ...extending("rules: { AC921: error }\nignore: [a/]"),
      "a/old.contract.yaml": "version: [",
      "a/b.contract.yaml": `${CLEAN}aprovals: []`,
    };
    expect(found(files, "--fix").sort()).toEqual([BOTH[0], BOTH[1].replace("warning", "error")]);
  });
});

describe("the diff", () => {
  const BASE = { ...COMPANY, ...extending(), "contract.yaml": CLEAN };
  const base = (text) => ({ "policy/base.yaml": text });

  test.each([
    [
      base("rules: { AC201: error }\nlocked: [AC201]"),
      ['unclear policy/base.yaml: "AC921" is no longer locked'],
    ],
    [
      base("locked: [AC201, AC921]"),
      ['unclear policy/base.yaml: "AC201" is turned down from error to warning'],
    ],
    [base(`${COMPANY["policy/base.yaml"]}ignore: [x]`), ['unclear policy/base.yaml: "x" is now ignored']],
    [
      { "copy.yaml": COMPANY["policy/base.yaml"], "aclint.config.yaml": "extends: copy.yaml" },
      ['unclear aclint.config.yaml: the configuration no longer extends "policy/base.yaml"'],
    ],
    [base("# Stricter.\nrules: { AC201: error, AC311: error }\nlocked: [AC921, AC201, AC311]"), []],
    [extending("rules: { AC201: off }"), []],
  ])("reports what loosens, in the file that does it: %j", (change, expected) => {
    expect(changesIn(branch(BASE, change)).map((line) => line.replace(/(?<!")AC\d+/, '"$&"'))).toEqual(
      expected,
    );
  });

  test("reads an extended file that git does not track, and says when it is dropped", () => {
    const before = { "aclint.config.yaml": "extends: node_modules/policy/base.yaml", "contract.yaml": CLEAN };
    const quiet = branch(before, { "README.md": "" });
    write(quiet, { "node_modules/policy/base.yaml": "rules: { AC311: off }" });
    expect(changesIn(quiet)).toEqual([]);
    expect(changesIn(branch(before, { "aclint.config.yaml": null }))).toEqual([
      expect.stringContaining("no longer extends"),
    ]);
  });

  test("reports a change to where an untracked file comes from", () => {
    const manifest = (policy, other = "1") => ({
      "package.json": JSON.stringify({ dependencies: { policy, zod: other } }, null, 2),
    });
    const before = {
      "aclint.config.yaml": "extends: node_modules/policy/base.yaml",
      "contract.yaml": CLEAN,
      ...manifest("1.0.0"),
    };
    const installed = { "node_modules/policy/base.yaml": "{}" };
    function changesAfter(change) {
      const cwd = branch(before, change);
      write(cwd, installed);
      return changesIn(cwd);
    }
    expect(changesAfter(manifest("1.0.0", "2"))).toEqual([]);
    expect(changesAfter(manifest("file:lax"))).toEqual([
      expect.stringMatching(/^unclear package.json: the package that provides/),
    ]);
    expect(changesAfter(installed)).toEqual([expect.stringContaining("is now committed")]);
  });

  test("reports a test that guarded a limit, and is gone or expects less", () => {
    const contract = (tests) => ({ "contract.yaml": `${CLEAN}x-aclint: { tools: {}, tests: [${tests}] }` });
    const before = contract(
      "{ tool: a, expect: denied }, { tool: b, args: { n: 1 }, expect: held }, { tool: c, expect: allowed }",
    );
    expect(
      changesIn(
        branch(before, contract("{ tool: a, expect: held }, { tool: b, args: { n: 2 }, expect: held }")),
      ),
    ).toEqual([
      expect.stringMatching(/^unclear.*"?a"? is denied now expects it to be held$/),
      expect.stringMatching(/^unclear.*"?b"? is held is gone$/),
    ]);
  });
});

test("the manual's rule lets no agent run a shell without an approval", async () => {
  const cwd = project({
    ".claude/settings.json": OPEN_SHELL,
    "agent.ts": `import { execSync } from "node:child_process";
import { streamText, tool } from "ai";
const execute = ({ command }) => execSync(command);
streamText({ tools: {
  free: tool({ execute }),
  held: tool({ execute, needsApproval: true }),
  sometimes: tool({ execute, needsApproval: ({ command }) => command !== "ls" }),
  getTime: tool({ execute: () => Date.now() }),
} });`,
  });
  const { findings } = await lintFiles([], { cwd, rules: [noUnheldShell] });
  expect(
    findings.filter(({ rule }) => rule === "ACME002").map(({ file, line }) => `${file}:${line}`),
  ).toEqual([".claude/settings.json:1", "agent.ts:5", "agent.ts:7"]);
});
