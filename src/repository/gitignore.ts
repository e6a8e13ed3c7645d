// Which paths git ignores: by asking it or, where there is no repository to ask, by reading .gitignore files.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import ignore from "ignore";
import { runGit } from "./git.js";
import { ancestry, relativeTo, repositoryRoot } from "./paths.js";

export interface IgnoreRules {
  ignores(path: string, isFolder: boolean): boolean;
  /** The rules that hold in a folder which has a .gitignore of its own. */
  within(folder: string): IgnoreRules;
}

/** Says whether one .gitignore ignores a path, brings it back, or has no opinion. */
type Gitignore = (path: string, isFolder: boolean) => boolean | undefined;

export function ignorePatterns(patterns: string | readonly string[]) {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}

/** The rules for a search that starts in a folder. It was asked for, so it is searched even if it is ignored. */
export function ignoreRulesAt(start: string): IgnoreRules {
  return (repositoryRoot(start) && askGit(start)) || fromFiles(gitignoresAbove(start));
}

/** Only git knows what is tracked in spite of a .gitignore, and what its other lists exclude. */
function askGit(start: string): IgnoreRules | undefined {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  try {
    const paths = runGit(start, args).toString().split("\0").filter(Boolean);
    const ignored = new Set(paths.map((path) => resolve(start, path)));
    const rules: IgnoreRules = { ignores: (path) => ignored.has(path), within: () => rules };
    return ignored.has(start) ? undefined : rules;
  } catch {
    return undefined;
  }
}

/** The nearest .gitignore with an opinion decides. */
function fromFiles(nearestFirst: readonly Gitignore[]): IgnoreRules {
  return {
    ignores: (path, isFolder) =>
      nearestFirst.map((gitignore) => gitignore(path, isFolder)).find((opinion) => opinion !== undefined) ??
      false,
    within: (folder) => fromFiles([gitignoreIn(folder), ...nearestFirst]),
  };
}

function gitignoreIn(folder: string): Gitignore {
  const patterns = ignorePatterns(readFileSync(join(folder, ".gitignore"), "utf8"));
  return (path, isFolder) => {
    const { ignored, unignored } = patterns.test(relativeTo(folder, path) + (isFolder ? "/" : ""));
    return ignored || unignored ? ignored : undefined;
  };
}

function gitignoresAbove(start: string): Gitignore[] {
  const folders = ancestry(start);
  const top = folders.indexOf(
    repositoryRoot(start) ?? (folders.includes(process.cwd()) ? process.cwd() : start),
  );
  return folders
    .slice(1, top + 1)
    .filter((folder) => existsSync(join(folder, ".gitignore")))
    .map(gitignoreIn)
    .filter((gitignore) => !gitignore(start, true));
}
