import { expect, test } from "vitest";
import { findings, ids, withHead } from "../support/contracts.js";
import { aclint, project } from "../support/project.js";

test.each([
  [
    "aprovals: [a]",
    '"aprovals" is not a contract key, so the approvals under it do not apply',
    'did you mean "approvals"?',
  ],
  [
    "risk: {level: hihg}",
    'risk.level is "hihg", but must be "low", "medium", "high" or "critical"',
    'did you mean "high"?',
  ],
  [
    "domain: no",
    "domain is false, which is not of type 'string'",
    "YAML 1.1 reads this as false; quote it if it is text",
  ],
  ["domain: 5", "domain is the number 5, which is not of type 'string'", "quote it to make it text"],
  ["permissions:", "permissions is empty, which is not of type 'array'", "write [] for an empty list"],
  ["lifecycle: {mdoe: scheduled}", 'lifecycle has no "mode"', 'did you mean "mode"?'],
  ["lifecycle: {initiation: self}", 'lifecycle has no "mode"', undefined],
  [
    `lifecycle: {mode: scheduled, idle_behavior: ${"x".repeat(501)}}`,
    "lifecycle.idle_behavior has 501 characters, and the most allowed is 500",
    undefined,
  ],
  [
    "domain: a\ndomain: b",
    'duplicate key "domain", first written on line 3',
    "keep one: other readers silently drop all but the last",
  ],
  [
    "resources: [github_repo]\npermissions: [github:read]",
    '"github" is not listed under resources',
    'did you mean "github_repo"?',
  ],
])("%s has one finding, in plain words", (text, message, help) => {
  const found = findings(withHead(text)).filter(({ rule }) => rule !== "AC311");
  expect(found.map((finding) => [finding.message, finding.help])).toEqual([[message, help]]);
});

test("a missing version is one finding, not the twelve keys of version 1", () => {
  expect(findings("verison: 1.1\nsystem: {name: a}\n")).toMatchObject([
    { rule: "AC000", line: 1, help: 'did you mean "version"?' },
  ]);
});

test("an invalid section skips only the rules that read it", () => {
  expect(ids(withHead("approvals: pay\nrisk: {level: high}\nprovisional: true"))).toEqual(["AC000", "AC810"]);
  expect(ids("version: 3\nsystem: {name: a}\nprovisional: true\nrisk: 5")).toEqual(["AC000", "AC810"]);
});

test("malformed guardrails in version 1.1 fail the linter, and still pass validation", () => {
  const cwd = project({ "contract.yaml": "version: 1.1\nworkflow: a\nguardrails: {rate_limit: 5}\n" });
  expect(aclint([], { cwd })).toMatchObject({ status: 1, stdout: expect.stringContaining("error[AC702]") });
  expect(aclint(["validate"], { cwd }).status).toBe(0);
});
