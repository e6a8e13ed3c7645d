import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import type * as Linter from "./linter.js";

/** Named by the build after its content, so that a cache can never outlive the code that it was made from. */
declare const LINTER_BUNDLE: string;

/**
 * Loads the linter with V8's bytecode for it, which is kept beside it as Python keeps a .pyc. Compiling
 * would be half of a one-file run, and Node 20 has no `module.enableCompileCache`.
 */
export function loadLinter(): { linter: typeof Linter; saveCache: () => void } {
  const filename = join(__dirname, LINTER_BUNDLE);
  const cacheFile = `${filename}.${process.version}-${process.arch}.cache`;
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
  const loaded = { exports: {} as typeof Linter };
  (script.runInThisContext() as (...args: unknown[]) => void)(loaded, require, __dirname);

  /** To be called after a run, when V8 has compiled the functions that a run needs. */
  function saveCache(): void {
    if (script.cachedDataRejected === false) return;
    try {
      writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
      renameSync(`${cacheFile}.${process.pid}`, cacheFile);
    } catch {
      // A read-only installation only starts more slowly.
    }
  }
  return { linter: loaded.exports, saveCache };
}
