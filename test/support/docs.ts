import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { CLI, project, ROOT, writeFiles } from "./project.js";

export const pageOf = (file) => readFileSync(join(ROOT, file), "utf8");

/** The fenced blocks of a Markdown page, each with the heading above it. */
export function codeBlocks(markdown) {
  return Array.from(markdown.matchAll(/^```(\w*)\n([^]*?)^```$/gm), ({ 1: language, 2: code, index }) => {
    const before = markdown.slice(0, index).replace(/^```[^]*?^```$/gm, "");
    return {
      language,
      code,
      heading: before
        .match(/^#+ .*/gm)
        ?.at(-1)
        .replace(/^#+ /, ""),
    };
  });
}

/** A project in which the built package is installed. */
export function userProject(files = {}) {
  const cwd = project({ ...files, "bin/aclint": `#!/bin/sh\nexec node "${CLI}" "$@"\n` });
  chmodSync(join(cwd, "bin/aclint"), 0o755);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/aclint"));
  return cwd;
}

/** Runs blocks in order. A comment after `console.log`, or a line without `$`, is the output to expect. */
export function follow(blocks, { env = {}, cwd = userProject() } = {}) {
  expect(blocks).not.toEqual([]);
  const PATH = [join(cwd, "bin"), dirname(process.execPath), process.env.PATH].join(":");
  const options = { cwd, env: { PATH, ACLINT_HOME: cwd, ...env }, encoding: "utf8", timeout: 100_000 };
  const shell = (script) => spawnSync("sh", ["-ec", script], options);
  const linesLike = (pattern, code) => Array.from(code.matchAll(pattern), ([, text]) => `${text}\n`).join("");

  const runners = {
    yaml: (code) => writeFiles(cwd, { "contract.yaml": code }),
    sh: (code) => expect(shell(code)).toMatchObject({ status: 0 }),
    console: (code) =>
      expect(shell(linesLike(/^\$ (.*)/gm, code)).stdout).toBe(code.replace(/^\$ .*\n/gm, "")),
    js(code) {
      writeFiles(cwd, { "example.mjs": code });
      const stdout = linesLike(/console\.log.* \/\/ (.*)/g, code);
      expect(shell("node example.mjs")).toMatchObject({ status: 0, stdout, stderr: "" });
    },
  };
  for (const { language, code } of blocks) runners[language](code);
}
