import { join } from "node:path";
import { expect, test } from "vitest";
import { CLEAN } from "../support/contracts.js";
import { branch } from "../support/git.js";
import { aclint, project } from "../support/project.js";

const ERASE = "\r\x1b[K";
const agent = (name) => `import { tool } from "ai";\nexport const ${name} = tool({ execute() {} });\n`;

/** Runs the CLI as if each look at the clock came `stepMs` after the last. */
function stderrOf(args, { isTTY, stepMs }) {
  const cwd = branch(
    { "contract.yaml": CLEAN, "b\x1bot/a.ts": agent("get") },
    { "b\x1bot/a.ts": agent("put") },
  );
  const preload = `process.stderr.isTTY = ${isTTY}; let now = Date.now(); Date.now = () => (now += ${stepMs});`;
  const file = join(project({ "preload.cjs": preload }), "preload.cjs");
  return aclint(args, { cwd, env: { NODE_OPTIONS: `--require ${file}` } }).stderr;
}

test.each([["tools", "list"], ["agents", "list"], ["diff", "--base", "main"], ["lint"]])(
  "slow work shows where it is on a terminal, and then erases that: %s",
  (...args) => {
    const stderr = stderrOf(args, { isTTY: true, stepMs: 1000 });
    expect(stderr).toMatch(/\d+ s: looking for agents in b\S+ot/);
    expect(stderr.replaceAll(ERASE, "")).not.toContain("\x1b");
    expect(stderr.endsWith(ERASE)).toBe(true);
  },
);

test("quick work shows nothing, and nor does a log", () => {
  expect(stderrOf(["tools", "list"], { isTTY: true, stepMs: 0 })).toBe("");
  expect(stderrOf(["tools", "list"], { isTTY: false, stepMs: 1000 })).toBe("");
});
