import { expect, test } from "vitest";
import { RULES } from "../../rules/index.js";
import { Catalogue } from "../../src/check/catalogue.js";
import { lintSource } from "../../src/check/engine.js";
import { parseFile } from "../../src/base/source/parse.js";
import { HEAD, ids } from "../support/contracts.js";

const RISK = "risk: {level: high}\n";

test.each([
  ["by id", `# aclint-disable-next-line AC201 -- why\n${RISK}`],
  ["by name, in any case", `#ACLINT-DISABLE-NEXT-LINE High-Risk-Without-Approval -- why\n${RISK}`],
  ["ending in CRLF", `# aclint-disable-next-line AC201 until 2999-01-31 -- why\r\n${RISK}`],
  ["past blank lines and other comments", `# aclint-disable-next-line AC201 -- why\n\n# more\n${RISK}`],
  ["for several rules", `# aclint-disable-next-line AC601, AC302 -- why\nside_effects: [delete]\n`],
  [
    "stacked",
    `# aclint-disable-next-line AC601 -- one\n# aclint-disable-next-line AC302 -- two\nside_effects: [delete]\n`,
  ],
  ["for the file", `${RISK}# aclint-disable-file AC201 -- why`],
  [
    "above a block scalar's key",
    "lifecycle:\n  mode: persistent\n  # aclint-disable-next-line AC301 -- why\n  idle_behavior: >\n    polls\n    anything\n",
  ],
])("a suppression works %s", (_, text) => {
  expect(ids(HEAD + text)).toEqual([]);
  expect(ids(HEAD + text.replace(/aclint-disable/gi, "note"))).not.toEqual([]);
});

test.each([
  ["no reason", `# aclint-disable-next-line AC201\n${RISK}`],
  ["a past date", `# aclint-disable-next-line AC201 until 2001-01-31 -- why\n${RISK}`],
  ["a date that is none", `# aclint-disable-next-line AC201 until soon -- why\n${RISK}`],
  ["another rule", `# aclint-disable-next-line AC302 -- why\n${RISK}`],
  ["another line", `# aclint-disable-next-line AC201 -- why\ndomain: a\n${RISK}`],
])("one with %s suppresses nothing", (_, text) => {
  expect(ids(HEAD + text)).toEqual(["AC005", "AC201"]);
});

test("text inside a string is not a comment", () => {
  for (const scalar of [
    '"\n  # aclint-disable-file AC201 -- why"',
    "|\n  # aclint-disable-file AC201 -- why",
  ]) {
    expect(ids(`${HEAD}domain: ${scalar}\n${RISK}`)).toEqual(["AC201"]);
  }
});

test("a syntax error cannot be suppressed", () => {
  expect(ids(`# aclint-disable-file AC001 -- why\n${HEAD}${RISK}${RISK}`)).toEqual(["AC001"]);
});

test("a suppression holds through its last day, in UTC", () => {
  const source = parseFile(
    `${HEAD}provisional: true # aclint-disable-file AC810, AC311 until 2027-01-31 -- why`,
    "a.yaml",
  );
  const countAt = (time) =>
    lintSource("a.yaml", source, { catalogue: new Catalogue(RULES), now: () => Date.parse(time) }).length;
  expect([countAt("2027-01-31T23:59:59Z"), countAt("2027-02-01T00:00:00Z")]).toEqual([0, 4]);
});

test("a suppressed schema error does not blind the rules that read its section", () => {
  const text = `${HEAD}permissions: [db.read, files:all]\n`;
  expect([ids(text), ids(`${text}# aclint-disable-file AC000 -- why`)]).toEqual([["AC000"], ["AC110"]]);
});
