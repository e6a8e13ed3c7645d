import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { project, writeFiles } from "./project.js";

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Writes the files, deletes those given as null, and commits. */
export function commit(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    if (content === null) rmSync(join(folder, name));
    else writeFiles(folder, { [name]: content });
  }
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
