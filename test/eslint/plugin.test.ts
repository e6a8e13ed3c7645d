import json from "@eslint/json";
import { ESLint as ESLint10 } from "eslint";
import { defineConfig } from "eslint/config";
import yml from "eslint-plugin-yml";
import { ESLint as ESLint9 } from "eslint9";
import { describe, expect, test } from "vitest";
import aclint from "../../lib/eslint/index.js";
import { CLEAN } from "../support/contracts.js";
import { asTemplate } from "../support/eslint.js";
import { project } from "../support/project.js";

const DRAFT = `${CLEAN}provisional: true\n`;
const FILES = {
  "contract.yaml": DRAFT,
  "agents/B.Contract.YML": DRAFT,
  "agents/c.contract.json": '{"version": 1.2, "workflow": "c", "provisional": true}',
  "agents/d.js": asTemplate(DRAFT),
  "agents/quiet.contract.yaml": `${CLEAN}# eslint-disable-next-line aclint/provisional-contract\nprovisional: true\n`,
  "other.yaml": "provisional: true\n",
  "subcontract.yaml": "provisional: true\n",
  "package.json": '{"type": "module"}',
};
const REPORTED = ["agents/B.Contract.YML", "agents/c.contract.json", "agents/d.js", "contract.yaml"];
const NEIGHBOURS = [
  ...yml.configs["flat/base"],
  { files: ["**/*.json"], plugins: { json }, language: "json/json" },
];

describe.each([
  ["9", ESLint9],
  ["10", ESLint10],
])("ESLint %s", (major, ESLint) => {
  async function lint(config) {
    const cwd = project(FILES);
    const results = await new ESLint({
      cwd,
      overrideConfigFile: true,
      overrideConfig: defineConfig(config),
    }).lintFiles(".");
    return results
      .flatMap(({ filePath, messages }) =>
        messages.map(({ ruleId, severity }) => `${filePath.slice(cwd.length + 1)} ${ruleId} ${severity}`),
      )
      .sort();
  }
  const warnings = REPORTED.map((file) => `${file} aclint/provisional-contract 1`);

  test("recommended warns of warnings, and leaves notes out", async () => {
    expect(ESLint.version.split(".")[0]).toBe(major);
    expect(await lint([aclint.configs.recommended])).toEqual(warnings);
  });

  test("strict makes every finding an error", async () => {
    const errors = [
      ...REPORTED.map((file) => `${file} aclint/provisional-contract 2`),
      "agents/c.contract.json aclint/missing-lifecycle 2",
    ];
    expect(await lint([aclint.configs.strict])).toEqual(errors.sort());
  });

  test("shares files with the YAML and JSON plugins, in either order", async () => {
    expect(await lint([NEIGHBOURS, aclint.configs.recommended])).toEqual(warnings);
    expect(await lint([aclint.configs.recommended, NEIGHBOURS])).toEqual(warnings);
  });

  test("the parser opens a contract of any name", async () => {
    const found = await lint([
      aclint.configs.recommended,
      { files: ["other.yaml"], languageOptions: { parser: aclint.parser } },
    ]);
    expect(found).toEqual([
      ...warnings,
      "other.yaml aclint/provisional-contract 1",
      "other.yaml aclint/schema 2",
    ]);
  });
});

test("every rule links to its page", () => {
  for (const [name, { meta }] of Object.entries(aclint.rules))
    expect(meta.docs.url).toMatch(new RegExp(`^https://.*${name}`));
});
