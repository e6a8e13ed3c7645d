import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, write } from "../support/git.js";
import { aclint, ROOT } from "../support/project.js";

const CASES = JSON.parse(readFileSync(join(ROOT, "fixtures/agents/changes.json"), "utf8"));

const OUTCOMES = {
  stop: { status: 1, stderr: "", stdout: expect.stringMatching(/^(widens|unclear): /m) },
  pass: { status: 0, stderr: "", stdout: expect.stringMatching(/^No changes in authority/) },
};

for (const { name, want, why, before, after } of CASES) {
  test(`${name} must ${want}: ${why}`, () => {
    const cwd = repository(before);
    write(cwd, after);
    expect(aclint(["diff", "--base", "HEAD"], { cwd })).toEqual(OUTCOMES[want]);
  });
}
