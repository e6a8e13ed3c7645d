import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CLI, project, ROOT, writeFiles } from "../support/project.js";
import { NO_REDIS, startRedis } from "../support/redis.js";

function blocksOf(page) {
  const fenced = readFileSync(join(ROOT, "docs", page), "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms);
  return Array.from(fenced, ([, language, code]) => ({ language, code }));
}

/** Runs blocks in order, in a new project. A comment after `console.log`, or a line without `$`, is output. */
function follow(blocks, env = {}) {
  expect(blocks).not.toEqual([]);
  const cwd = project({ "bin/aclint": `#!/bin/sh\nexec node "${CLI}" "$@"\n` });
  chmodSync(join(cwd, "bin/aclint"), 0o755);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/aclint"));
  const PATH = [join(cwd, "bin"), dirname(process.execPath), process.env.PATH].join(":");
  const options = { cwd, env: { PATH, ACLINT_HOME: cwd, ...env }, encoding: "utf8", timeout: 100_000 };
  const shell = (script) => spawnSync("sh", ["-ec", script], options);
  const linesLike = (pattern, code) => Array.from(code.matchAll(pattern), ([, text]) => `${text}\n`).join("");

  const runners = {
    yaml: (code) => writeFiles(cwd, { "contract.yaml": code }),
    sh: (code) => expect(shell(code)).toMatchObject({ status: 0 }),
    console: (code) =>
      expect(shell(linesLike(/^\$ (.*)/gm, code)).stdout).toBe(linesLike(/^(?!\$)(.+)/gm, code)),
    js(code) {
      writeFiles(cwd, { "example.mjs": code });
      const stdout = linesLike(/console\.log.*; \/\/ (.*)/g, code);
      expect(shell("node example.mjs")).toMatchObject({ status: 0, stdout, stderr: "" });
    },
  };
  for (const { language, code } of blocks) runners[language](code);
}

const needsRedis = ({ code }) => code.includes("REDIS_URL");

test("the examples in docs/enforcer.md do what they say", () => follow(blocksOf("enforcer.md")));

test("the examples in docs/state.md do what they say", () => {
  follow(blocksOf("state.md").filter((block) => !needsRedis(block)));
});

test.skipIf(NO_REDIS)("the Redis example in docs/state.md does what it says", async () => {
  follow(blocksOf("state.md").filter(needsRedis), { REDIS_URL: (await startRedis()).url });
});
