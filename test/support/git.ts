import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { aclint, project, writeFiles } from "./project.js";

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  // Otherwise each commit starts another process.
  return execFileSync("git", [...identity, "-c", "maintenance.auto=false", ...args], {
    cwd,
    env,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();
}

/** Stands for a symbolic link among the files to write. */
export const link = (target) => ({ target });

/** Writes files and links, and deletes those given as null. */
export function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    if (content === null || content.target) rmSync(path, { recursive: true, force: true });
    if (content?.target) {
      mkdirSync(dirname(path), { recursive: true });
      symlinkSync(content.target, path);
    } else if (content !== null) {
      writeFiles(folder, { [name]: content });
    }
  }
}

export function commit(folder, files) {
  write(folder, files);
  git(folder, "add", "--all", "--force");
  git(folder, "commit", "--quiet", "--allow-empty", "--message", "change");
  return git(folder, "rev-parse", "HEAD");
}

/** A repository with one commit on main. */
export function repository(files) {
  const folder = project();
  git(folder, "init", "--quiet", "--initial-branch", "main");
  commit(folder, files);
  return folder;
}

/** A repository on a branch that makes one change to main. */
export function branch(before, after) {
  const folder = repository(before);
  git(folder, "switch", "--quiet", "--create", "topic");
  commit(folder, after);
  return folder;
}

/** What the built CLI says has changed since main, one line for each change. */
export function changesIn(cwd, ...args) {
  const { stdout, stderr } = aclint(["diff", "--base", "main", "--format", "json", ...args], { cwd });
  expect(stderr).toBe("");
  return JSON.parse(stdout).changes.map(({ direction, file, message }) => `${direction} ${file}: ${message}`);
}
