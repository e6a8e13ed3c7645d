import { expect, test } from "vitest";
import { parseFile } from "../../src/base/source/parse.js";
import { lintFiles, lintText } from "../../src/hosts/library/index.js";
import { runAction } from "../support/action.js";
import { ALL_CASES, findings } from "../support/contracts.js";
import { asLiteral, asTemplate, eslint, IMPORT } from "../support/eslint.js";
import { aclint, project } from "../support/project.js";
import { sarifRun } from "../support/sarif.js";

const BASE = 'version: 1.2, workflow: "a"';
const ONLY_IN_CODE = [
  `defineContract({ ${BASE}, risk: { level: "high" }, approvals: load() });`,
  `const all: Record<string, AgentContract> = { a: { ${BASE} }, b: { ${BASE}, permissions: ["db:*"] } };`,
  `const level = "high"; contract\`\n  version: 1.2\n  workflow: \${name("😀")}\n  risk: {level: \${level}}\n\`;`,
  `// aclint-disable-next-line AC201 -- why\nContractEnforcer.from({ ${BASE} }).decide("db:read", "read");`,
];

/** Each rule's cases, as literals and as templates. Rules that read other files do not run in ESLint. */
const FILES = Object.fromEntries(
  ALL_CASES.filter(
    (yaml) => !yaml.includes("sources") && findings(yaml).every(({ rule }) => rule !== "AC001"),
  )
    .flatMap((yaml) => [
      asLiteral(parseFile(yaml, "a.yaml").documents[0].value),
      ...(/[`$]/.test(yaml) ? [] : [asTemplate(yaml)]),
    ])
    .concat(ONLY_IN_CODE.map((code) => IMPORT + code))
    .map((code, index) => [`${index}.ts`, code]),
);

const placed = (file, rule, { line, column, endLine, endColumn }) =>
  [file, rule, line, column, endLine, endColumn].join(" ");
const placesOf = (found) => found.map((one) => placed(one.file, one.rule, one)).sort();
const placesIn = (sarif) =>
  sarifRun(sarif)
    .results.map(
      ({
        ruleId,
        locations: [
          {
            physicalLocation: { artifactLocation, region },
          },
        ],
      }) =>
        placed(artifactLocation.uri, ruleId, {
          ...region,
          line: region.startLine,
          column: region.startColumn,
        }),
    )
    .sort();

test("every host gives the same findings for contracts in code", async () => {
  const cwd = project(FILES);
  const each = (lint) => Object.entries(FILES).flatMap(([filename, code]) => lint(code, filename));
  const expected = placesOf(
    each((code, file) => eslint(code, file).map((one) => ({ ...one, file, rule: one.id }))),
  );
  expect(new Set(expected.map((place) => place.split(" ")[1])).size).toBeGreaterThan(30);

  expect(placesOf(each((code, filename) => lintText(code, { filename }).findings))).toEqual(expected);
  expect(placesOf((await lintFiles([], { cwd })).findings)).toEqual(expected);
  expect(placesOf(JSON.parse(aclint(["--format", "json"], { cwd }).stdout).findings)).toEqual(expected);
  expect(placesIn(aclint(["--format", "sarif"], { cwd }).stdout)).toEqual(expected);
  expect(placesIn((await runAction(process.execPath, cwd, { inputs: { harness: "false" } })).sarif)).toEqual(
    expected,
  );

  aclint(["--update-baseline"], { cwd });
  const unrecordable = expected.filter((place) => place.includes(" AC001 "));
  expect(placesOf((await lintFiles([], { cwd })).findings)).toEqual(unrecordable);
});
