import picomatch from "picomatch";
import { ignorePatterns } from "../../repository/gitignore.js";
import type { RuleSettings } from "../config.js";
import { layered } from "../layers.js";
import { isWithin, relativeTo } from "../../repository/paths.js";
import type { Workspace } from "./workspace.js";

/** Takes a relative path with forward slashes. */
export type Matcher = (path: string) => boolean;

/** Matches what the globs name, and everything inside a folder that they name. A leading `!` excludes. */
export function under(globs: readonly string[]): Matcher {
  return matcher(globs, (glob) => (glob === "." ? ["**"] : [glob, `${glob}/**`]));
}

/** Whether globs name a path itself, or only a folder that it is in. */
export type GlobMatch = "named" | "inside" | undefined;

export function picks(globs: readonly string[]): (path: string) => GlobMatch {
  const [isNamed, isInside] = [matcher(globs, (glob) => [glob]), under(globs)];
  return (path) => (isInside(path) ? (isNamed(path) ? "named" : "inside") : undefined);
}

/** Where a configuration looks for contracts, and what it leaves out. Paths are absolute. */
export function selection({ root, config: { include, ignore } }: Workspace) {
  const pickOf = include && picks(include);
  const patterns =
    ignore.length > 0
      ? ignorePatterns(ignore.map((pattern) => pattern.replace(/^(!?)\.\//, "$1/")))
      : undefined;
  function ignores(path: string, kind?: "folder"): boolean {
    if (!patterns || path === root || !isWithin(root, path)) return false;
    return patterns.ignores(relativeTo(root, path) + (kind ? "/" : ""));
  }
  return {
    includes: (file: string): GlobMatch =>
      pickOf && isWithin(root, file) ? pickOf(relativeTo(root, file)) : "inside",
    /** A folder that was asked for is searched, even if it is ignored. */
    ignoresBelow: (start: string): typeof ignores => (ignores(start, "folder") ? () => false : ignores),
  };
}

/** The rule settings that hold for a file, once the overrides that match it are laid on. */
export function settingsFor({ root, config }: Workspace): (file: string) => RuleSettings {
  const overrides = config.overrides.map(({ files, rules }) => ({ matches: under(files), rules }));
  return (file) => {
    const applying = overrides.filter(({ matches }) => matches(relativeTo(root, file)));
    return layered([config.rules, ...applying.map(({ rules }) => rules)]);
  };
}

function matcher(globs: readonly string[], forms: (glob: string) => string[]): Matcher {
  const tidy = (glob: string) => glob.replace(/^!?(\.?\/)?/, "").replace(/\/$/, "") || ".";
  const compile = (some: string[]) => picomatch(some.map(tidy).flatMap(forms), { dot: true });
  const wanted = compile(globs.filter((glob) => !glob.startsWith("!")));
  const excluded = compile(globs.filter((glob) => glob.startsWith("!")));
  return (path) => wanted(path) && !excluded(path);
}
