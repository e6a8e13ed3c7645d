import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import picomatch from "picomatch";
import { quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { relativeTo } from "../../repository/paths.js";
import { picks, selection } from "./patterns.js";
import { walk } from "./walk.js";
import type { Workspace } from "./workspace.js";

export interface Discovery {
  /** Absolute, and each only once. */
  readonly files: readonly string[];
  /** One sentence for each path that gave nothing or could not be read. Checking nothing never passes. */
  readonly failures: readonly string[];
}

/** Finds the contracts that files, folders and globs name. With none given, it searches `cwd`. */
export function findContracts(paths: readonly string[], { cwd, root, config }: Workspace): Discovery {
  const failures: string[] = [];
  const { includes, ignores } = selection(config);

  function search(start: string, wants: (file: string) => boolean): string[] {
    const startIsIgnored = start !== root && ignores(`${relativeTo(root, start)}/`);
    const leftOut = (path: string, suffix = "") =>
      config.ignore.length > 0 && !startIsIgnored && ignores(relativeTo(root, path) + suffix);
    return walk(start, {
      enters: (folder) => !leftOut(folder, "/"),
      wants: (file) => wants(file) && !leftOut(file),
      failed: (folder, error) =>
        failures.push(`cannot search ${quote(relativeTo(cwd, folder) || ".")}: ${reasonOf(error)}`),
    });
  }

  function expand(path: string): [files: string[], ifNone: string] {
    const target = resolve(cwd, path);
    // What exists is a path, whatever characters its name has.
    if (existsSync(target) && !statSync(target).isDirectory()) return [[target], ""];
    if (existsSync(target)) {
      const names = config.include
        ? "`include` in the configuration"
        : "contract.yaml or *.contract.yaml (or .yml, .json)";
      const files = search(target, (file) => includes(config.include ? relativeTo(root, file) : file));
      return [files, `no contracts in ${quote(path)}: nothing matches ${names}`];
    }
    const { isGlob, base, glob } = picomatch.scan(path, { unescape: true });
    if (!isGlob) return [[], `${quote(path)} does not exist`];
    const [start, picked] = [resolve(cwd, base), picks([glob])];
    const files = existsSync(start) ? search(start, (file) => picked(relativeTo(start, file))) : [];
    return [files, `no contracts match ${quote(path)}`];
  }

  const files = (paths.length > 0 ? paths : ["."]).flatMap((path) => {
    const [found, ifNone] = expand(path);
    if (found.length === 0) failures.push(ifNone);
    return found;
  });
  return { files: [...new Set(files)], failures };
}
