import { expect, test } from "vitest";
import { parseSource } from "../../src/carriers/index.js";
import { Catalogue } from "../../src/check/catalogue.js";
import { lintSource } from "../../src/check/engine.js";
import { defineRule, lintText } from "../../src/hosts/library/index.js";
import { findingsAsAnnotations } from "../../src/report/findings.js";
import { asSarif } from "../../src/report/sarif.js";
import { findingsAsText } from "../../src/report/text.js";
import { CLEAN } from "../support/contracts.js";
import { sarifRun } from "../support/sarif.js";

const rule = defineRule({
  id: "T1",
  name: "two-places",
  severity: "warning",
  summary: "A test.",
  reads: [],
  check: () => [
    {
      path: ["version"],
      message: "too [old]",
      related: [{ path: ["system"], at: "key", label: "for {this}" }],
    },
  ],
});
const findings = lintSource("a.yaml", parseSource(CLEAN, "a.yaml"), { catalogue: new Catalogue([rule]) });
const run = { files: 1, findings, failures: [], unfixed: [] };

test("a related place is in the library's finding", () => {
  expect(lintText(CLEAN, { rules: [rule] }).findings[0].related).toEqual([
    { file: "contract.yaml", label: "for {this}", line: 2, column: 1, endLine: 2, endColumn: 7 },
  ]);
});

test("in text it has a frame of its own, with its label", () => {
  expect(findingsAsText(run, false)).toContain(
    [
      "1 | version: 1.2",
      "  |          ^^^",
      " --> a.yaml:2:1",
      "  |",
      "2 | system: {name: a}",
      "  | ------ for {this}",
    ].join("\n"),
  );
});

test("in SARIF it is a related location, which the message links to", () => {
  const [result] = sarifRun(
    asSarif(
      [rule],
      findingsAsAnnotations(run, (file) => `agents/${file}`),
    ),
  ).results;
  expect(result).toMatchObject({
    message: { text: "too \\[old\\]; [for {{this}}](1)" },
    relatedLocations: [
      { id: 1, physicalLocation: { artifactLocation: { uri: "agents/a.yaml" }, region: { startLine: 2 } } },
    ],
  });
});
