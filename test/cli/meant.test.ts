import { expect, test } from "vitest";
import { CLEAN } from "../support/contracts.js";
import { aclint, project } from "../support/project.js";

test.each([
  ["test", '"aclint lint" or "aclint falsify"'],
  ["lnit", '"aclint lint"'],
  ["dif --base main", '"aclint diff"'],
  ["tool list", '"aclint tools list"'],
  ["agents lst", '"aclint agents list"'],
  ["aprovals shwo 1", '"aclint approvals show"'],
  ["List", '"aclint agents list" or "aclint tools list"'],
])("`aclint %s` says what was probably meant", (line, meant) => {
  const cwd = project({ "test/a.test.js": "", "agents/contract.yaml": CLEAN });
  const { status, stderr } = aclint(line.split(" "), { cwd });
  expect(stderr).toContain(`aclint: did you mean ${meant}?\n`);
  expect(status).toBe(2);
});

test.each([["contracts"], ["lint", "test"], ["./test"]])(
  "a path that is plainly one gets no guess: %s",
  (...args) => {
    const { status, stderr } = aclint(args, { cwd: project() });
    expect(stderr).toMatch(/^aclint: "[^"]+" does not exist\n$/);
    expect(status).toBe(2);
  },
);

test("a folder that is named like a command is still linted", () => {
  const { status, stderr } = aclint(["test"], { cwd: project({ "test/contract.yaml": CLEAN }) });
  expect([status, stderr]).toEqual([0, ""]);
});
