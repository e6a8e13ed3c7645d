import ignore from "ignore";
import picomatch from "picomatch";
import { CONTRACT_NAME, DATA_FILE } from "../../contract/file-names.js";
import { type Config, layered, type RuleSettings } from "../config.js";
import { isOutside, relativeTo } from "../../repository/paths.js";
import type { Workspace } from "./workspace.js";

/** Takes a relative path with forward slashes. */
export type Matcher = (path: string) => boolean;

/** Matches what the globs name, and everything inside a folder that they name. A leading `!` excludes. */
export function under(globs: readonly string[]): Matcher {
  return matcher(globs, (glob) => (glob === "." ? ["**"] : [glob, `${glob}/**`]));
}

/** A glob picks any YAML or JSON file that it names, but only contracts in a folder that it names. */
export function picks(globs: readonly string[]): Matcher {
  const [named, inside] = [matcher(globs, (glob) => [glob]), under(globs)];
  return (path) => DATA_FILE.test(path) && inside(path) && (CONTRACT_NAME.test(path) || named(path));
}

export function ignoreRules(patterns: string | readonly string[]) {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}

/** What a configuration counts as a contract, and what it leaves out, by paths from its own folder. */
export function selection({ include, ignore: ignored }: Config) {
  const included = include && picks(include);
  const rules =
    ignored.length > 0
      ? ignoreRules(ignored.map((pattern) => pattern.replace(/^(!?)\.\//, "$1/")))
      : undefined;
  return {
    includes: (path: string) => (included && !isOutside(path) ? included(path) : CONTRACT_NAME.test(path)),
    ignores: (path: string) => !isOutside(path) && rules?.ignores(path) === true,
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
