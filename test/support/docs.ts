import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { CLI, project, ROOT, writeFiles } from "./project.js";

export const pageOf = (file) => readFileSync(join(ROOT, file), "utf8");

/** The fenced blocks of a Markdown page, each with the heading above it, and any `file=` after its language. */
export function codeBlocks(markdown) {
  const blocks = markdown.matchAll(/^```(\w*)(?: file=(\S+))?\n([^]*?)^```$/gm);
  return Array.from(blocks, ({ 1: language, 2: file, 3: code, index }) => {
    const before = markdown.slice(0, index).replace(/^```[^]*?^```$/gm, "");
    return {
      language,
      file,
      code,
      heading: before
        .match(/^#+ .*/gm)
        ?.at(-1)
        .replace(/^#+ /, ""),
    };
  });
}

/** A project in which the built package is installed, with `packages` beside it. Its npx fetches nothing. */
export function userProject(files = {}, packages = []) {
  const programs = {
    "bin/aclint": `#!/bin/sh\nexec node "${CLI}" "$@"\n`,
    "bin/npx": '#!/bin/sh\nexec "$@"\n',
  };
  const cwd = project({ ...programs, ...files });
  for (const program of Object.keys(programs)) chmodSync(join(cwd, program), 0o755);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/aclint"));
  for (const name of packages) symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  return cwd;
}

/** Makes the edits of a `diff` block, whose hunks are parted by blank lines. Each must fit in just one place. */
function applyDiff(file, diff) {
  let text = readFileSync(file, "utf8");
  for (const hunk of diff.trimEnd().split("\n\n")) {
    const without = (mark) =>
      hunk
        .split("\n")
        .flatMap((line) => (line[0] === mark ? [] : `${line.slice(1)}\n`))
        .join("");
    const parts = text.split(without("+"));
    expect(parts, hunk).toHaveLength(2);
    text = parts.join(without("-"));
  }
  writeFileSync(file, text);
}

const REQUEST_ID = /\b[\da-f]{48}\b/g;
const steady = (output) => output.replace(REQUEST_ID, "ID").replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME");

/**
 * Runs blocks in order. A comment after `console.log`, or a line without `$`, is the output to expect.
 * A block with a `file` is saved there or, if it is a diff, edits it.
 */
export function follow(blocks, { env = {}, cwd = userProject() } = {}) {
  expect(blocks).not.toEqual([]);
  const PATH = [join(cwd, "bin"), dirname(process.execPath), process.env.PATH].join(":");
  const options = { cwd, env: { PATH, ACLINT_HOME: cwd, ...env }, encoding: "utf8", timeout: 100_000 };
  // A reader copies a request's id from their own terminal, not from the page.
  let requestId;
  const shell = (script) => {
    const typed = script.replace(REQUEST_ID, (shown) => requestId ?? shown);
    const result = spawnSync("sh", ["-ec", typed], options);
    requestId = result.stdout.match(REQUEST_ID)?.[0] ?? requestId;
    return result;
  };
  const linesLike = (pattern, code) => Array.from(code.matchAll(pattern), ([, text]) => `${text}\n`).join("");

  const runners = {
    yaml: (code) => writeFiles(cwd, { "contract.yaml": code }),
    sh: (code) => expect(shell(code)).toMatchObject({ status: 0 }),
    console: (code) =>
      expect(steady(shell(linesLike(/^\$ (.*)/gm, code)).stdout)).toBe(
        steady(code.replace(/^\$ .*\n/gm, "")),
      ),
    js(code) {
      writeFiles(cwd, { "example.mjs": code });
      const stdout = linesLike(/console\.log.* \/\/ (.*)/g, code);
      expect(shell("node example.mjs")).toMatchObject({ status: 0, stdout, stderr: "" });
    },
  };
  for (const { language, file, code } of blocks) {
    if (file === undefined) runners[language](code);
    else if (language === "diff") applyDiff(join(cwd, file), code);
    else writeFiles(cwd, { [file]: code });
  }
}
