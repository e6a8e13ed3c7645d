import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { CLEAN, HEAD } from "../support/contracts.js";
import { aclint, project, ROOT } from "../support/project.js";

const DRAFT = `${CLEAN}provisional: true\n`;
const reported = (cwd, ...args) =>
  JSON.parse(aclint([...args, "--format", "json"], { cwd }).stdout).findings.map(
    ({ file, rule, severity }) => `${file} ${rule} ${severity}`,
  );

test("settings go by id or name, later overrides win, and the file is found from below", () => {
  const cwd = project({
    "aclint.config.yaml": `\ufeffversion: 1
rules:
  provisional-contract: error
  AC301: { options: { terms: [misc] } }
  acme/has-owner: off
overrides:
  - { files: [a/legacy, "**/*.old.contract.yaml"], rules: { AC810: off, AC301: note } }
  - { files: [a/legacy/kept], rules: { ac810: note } }
`.replaceAll("\n", "\r\n"),
    "a/contract.yaml": DRAFT,
    "a/x.old.contract.yaml": DRAFT,
    "a/legacy/contract.yaml": `${HEAD}provisional: true\nlifecycle: {mode: persistent, idle_behavior: misc work}`,
    "a/legacy/kept/contract.yaml": DRAFT,
  });
  expect(reported(join(cwd, "a"))).toEqual([
    "contract.yaml AC810 error",
    "legacy/contract.yaml AC301 note",
    "legacy/kept/contract.yaml AC810 note",
  ]);
});

test("extra schemas are found from the configuration's folder", () => {
  const cwd = project({
    "ci/lint.json": '{"schemas": ["team.yaml"]}',
    "ci/team.yaml": "required: [risk]",
    "contract.yaml": CLEAN,
  });
  expect(reported(cwd, "--config", "ci/lint.json")).toEqual(["contract.yaml AC000 error"]);
});

test.each([
  ["ignore: []\nrulse: {}", '2:1: the configuration does not take the key "rulse"; did you mean "rules"?'],
  [
    "rules:\n  vague-idle-behaviour: off",
    '2:3: there is no rule "vague-idle-behaviour"; did you mean "vague-idle-behavior"?',
  ],
  ["rules:\n  AC301: warn", /2:10: rules.AC301 is "warn", but must be .*; did you mean "warning"\?/],
  [
    "rules:\n  AC301: {options: {term: [a]}}",
    '2:21: AC301 does not take the key "term"; did you mean "terms"?',
  ],
  ["overrides:\n  - file: [a]\n    rules: {}", '2:5: overrides[0] has no "files"; did you mean "files"?'],
  ["rules: {AC301: off, vague-idle-behavior: error}", "AC301 is set twice"],
  ["rules: {syntax: off}", "AC001 is always an error"],
  ["version: 2\nnovelty: 1", "a later format needs a later aclint"],
  ["ignore: !!js/function 'x'", "is not supported"],
  ["rules: [", "1:8: invalid YAML"],
])("the mistake in %j is an error with a line", (text, message) => {
  const { status, stderr } = aclint([], {
    cwd: project({ "aclint.config.yaml": text, "contract.yaml": CLEAN }),
  });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^aclint: aclint.config.yaml:\d+:\d+: .*\n$/)]);
  expect(stderr).toMatch(message);
});

test("two configurations in one folder are an error, and an empty one is none", () => {
  expect(
    aclint([], { cwd: project({ "aclint.config.yaml": "", "aclint.config.json": "{}" }) }).stderr,
  ).toContain("are both configurations");
  expect(
    aclint([], { cwd: project({ "aclint.config.yaml": "# later\n", "contract.yaml": CLEAN }) }).status,
  ).toBe(0);
});

test("the shipped schema knows each rule's options", () => {
  const validate = new Ajv({ strict: false }).compile(
    JSON.parse(readFileSync(join(ROOT, "schemas/config.json"), "utf8")),
  );
  expect(
    [{ terms: ["a"] }, { term: [] }].map((options) => validate({ rules: { AC301: { options } } })),
  ).toEqual([true, false]);
});
