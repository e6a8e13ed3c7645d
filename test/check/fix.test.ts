import { expect, test } from "vitest";
import { RULES } from "../../rules/index.js";
import { defineRule } from "../../src/hosts/library/index.js";
import { Catalogue } from "../../src/check/catalogue.js";
import { lintSource } from "../../src/check/engine.js";
import { fixText } from "../../src/check/fix.js";
import { parseFile } from "../../src/base/source/parse.js";
import { ALL_CASES, HEAD, ids } from "../support/contracts.js";

const plan = { catalogue: new Catalogue(RULES) };
const fixed = (text, name = "a.yaml", using = plan) => fixText(Buffer.from(text), name, using);
const fixableIn = (text) => lintSource("a.yaml", parseFile(text, "a.yaml"), plan).filter(({ fix }) => fix);

test.each([
  ["provisional: false\ndomain: a\n", "domain: a\n"],
  ["domain:   a  \r\nprovisional: no\r\n# 😀\r\n", "domain:   a  \r\n# 😀\r\n"],
  ["provisional: false # promoted\n", "# promoted\n"],
  ["domain: a\nprovisional: false", "domain: a\n"],
  [
    "constraints: [ {type: 😀,  maximum: 1_000 ,minimum: 010} ]",
    "constraints: [ {type: 😀,  maximum: 1000 ,minimum: 8} ]",
  ],
  ["domain: 1e3 # why", 'domain: "1e3" # why'],
  ["x-a: &a on\nsecurity: {auth_required: *a}", "x-a: &a true\nsecurity: {auth_required: *a}"],
])("fixing %j changes no other byte", (before, after) => {
  expect(fixed(HEAD + before)).toBe(HEAD + after);
  expect(fixed(`\ufeff${HEAD}${before}`)).toBe(`\ufeff${HEAD}${after}`);
});

test.each([
  ['{"provisional": false, "version": 1.1, "workflow": "a"}', '{"version": 1.1, "workflow": "a"}'],
  [
    '{\n\t"version": 1.1,\n\t"provisional": false,\n\t"workflow": "a"\n}',
    '{\n\t"version": 1.1,\n\t"workflow": "a"\n}',
  ],
  [
    '{\r\n  "version": 1.1,\r\n  "workflow": "a",\r\n  "provisional": false\r\n}',
    '{\r\n  "version": 1.1,\r\n  "workflow": "a"\r\n}',
  ],
  ['{"version": 1.1\n, "provisional": false\n, "workflow": "a"}', '{"version": 1.1\n, "workflow": "a"}'],
  ['{ "provisional": false\n, "version": 1.1\n, "workflow": "a"}', '{ "version": 1.1\n, "workflow": "a"}'],
])("JSON stays JSON: %j", (before, after) => {
  expect(fixed(before, "a.json")).toBe(after);
});

test.each([
  ["would uncover a merged value", "x-d: &d {provisional: true}\n<<: *d\nprovisional: false\n"],
  ["would let a block scalar swallow a comment", "domain: |\n    a\nprovisional: false\n    # TODO\n"],
  ["would let a block scalar keep a blank line", "domain: |+\n    a\nprovisional: false\n\nx-a: 1\n"],
  ["would remove an anchor", "provisional: &no false\nsecurity: {auth_required: *no}\n"],
  ["changes the meaning", "aprovals: [a]\nrisk: {level: hihg}\n"],
  ["is for a suppressed finding", "# aclint-disable-next-line AC801 -- why\nprovisional: false\n"],
])("a fix that %s is not made", (_, text) => {
  expect(fixed(HEAD + text)).toBeUndefined();
});

test("the engine does not take a rule's word that its fix is safe", () => {
  const lowersRisk = defineRule({
    id: "T1",
    name: "lowers-risk",
    severity: "warning",
    summary: "",
    reads: ["risk"],
    check: () => [
      { path: ["risk", "level"], message: "lower it", fix: { path: ["risk", "level"], set: "low" } },
    ],
  });
  const text = `${HEAD}risk: {level: medium}`;
  const using = { catalogue: new Catalogue([lowersRisk]) };
  expect(fixed(text, "a.yaml", using)).toBeUndefined();
  expect(lintSource("a.yaml", parseFile(text, "a.yaml"), using)).toMatchObject([
    { suggestion: { edit: { text: "low" } } },
  ]);
});

test("every fixable fixture is fixed, gains no finding, and has nothing left for a second run", () => {
  const fixable = ALL_CASES.filter((text) => fixableIn(text).length > 0);
  expect(fixable.length).toBeGreaterThan(8);
  for (const text of fixable) {
    const after = fixed(text);
    expect(ids(after)).toEqual(ids(text).filter((id) => id !== "AC003" && id !== "AC801"));
    expect(fixed(after)).toBeUndefined();
  }
});
