import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ESLint } from "eslint";
import { expect, test } from "vitest";
import { defineRule, lintFiles, lintText } from "../../src/hosts/library/index.js";
import { CLEAN } from "../support/contracts.js";
import { asTemplate } from "../support/eslint.js";
import { aclint, project, ROOT } from "../support/project.js";

const EXAMPLE = join(ROOT, "examples/team-rule");
const UNOWNED = `${CLEAN}side_effects: [send]\nobservability: audit\n`;
const FILES = {
  "a/contract.yaml": `${UNOWNED}provisional: true\n`,
  "b/contract.yaml": `${UNOWNED}x-owner: billing\n`,
  "c/contract.yaml": `# aclint-disable-file acme/has-owner -- retired soon\n${UNOWNED}`,
};

test("lintFiles and lintText give what the CLI prints", async () => {
  const cwd = project(FILES);
  const printed = JSON.parse(aclint(["--format", "json"], { cwd }).stdout);
  expect(printed.findings).toHaveLength(1);
  expect(await lintFiles([], { cwd })).toEqual(printed);
  expect(lintText(FILES["a/contract.yaml"], { filename: "a/contract.yaml" }).findings).toEqual(
    printed.findings,
  );
  await expect(lintFiles("gone.yaml", { cwd })).rejects.toThrow('"gone.yaml" does not exist');
});

test("a team's rule runs beside ours, under the same configuration and suppressions", () => {
  const run = (more) =>
    spawnSync(process.execPath, [join(EXAMPLE, "lint.js")], {
      cwd: project({ ...FILES, ...more }),
      encoding: "utf8",
    });
  expect(run({})).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^a\/contract.yaml:4 ACME001 .*\na\/contract.yaml:6 AC810 .*\n$/),
  });
  expect(run({ "aclint.config.yaml": "rules: {acme/has-owner: warning}" }).status).toBe(0);
});

test("the plugin wraps it, for files and for code, and skips it where the data is dynamic", async () => {
  const cwd = project({
    ...FILES,
    "d.mjs": asTemplate(UNOWNED),
    "e.mjs": asTemplate(`${UNOWNED}x-owner: \${owner}\n`),
  });
  const results = await new ESLint({
    cwd,
    overrideConfigFile: join(EXAMPLE, "eslint.config.example.js"),
  }).lintFiles(".");
  const found = results.flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId }) => `${filePath.slice(cwd.length + 1)} ${ruleId}`),
  );
  expect(found.sort()).toEqual(
    [
      "a/contract.yaml acme/has-owner",
      "a/contract.yaml aclint/provisional-contract",
      "d.mjs acme/has-owner",
    ].sort(),
  );
});

test("a rule that throws, or takes one of our names, is named in the error", () => {
  const rule = (more) =>
    defineRule({
      id: "T1",
      name: "mine",
      severity: "note",
      summary: "",
      reads: [],
      check: () => [],
      ...more,
    });
  expect(() => lintText(CLEAN, { rules: [rule({ check: () => null.x })] })).toThrow(/the rule T1 failed/);
  expect(() => lintText(CLEAN, { rules: [rule({ name: "schema" })] })).toThrow(
    'two rules are called "schema"',
  );
});
