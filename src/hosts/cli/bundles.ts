/**
 * Loads the CLI's bundles with V8's bytecode for them, which is kept beside them as Python keeps a .pyc. Compiling
 * would be half of a short run, and Node 20 has no `module.enableCompileCache`.
 */
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { memoized } from "../../base/memo.js";

/** Set by the build from the content of the bundles, so that a cache can never outlive the code that it was made from. */
declare const BUILD_ID: string;

/** V8 keeps only the functions that have run, so each command has caches of its own. */
export function bundlesFor(command: string) {
  const uncached = new Map<string, Script>();
  let isSaved = false;

  const load = memoized((name: string): unknown => {
    const filename = join(__dirname, name);
    const cacheFile = `${filename}.${[command, BUILD_ID, process.version, process.arch].join("-")}.cache`;
    const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
    const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
    if (script.cachedDataRejected !== false) uncached.set(cacheFile, script);
    const loaded = { exports: {} };
    (script.runInThisContext() as (...args: unknown[]) => void)(
      loaded.exports,
      loaded,
      requireFromBundle,
      __dirname,
    );
    return loaded.exports;
  });

  // eslint-disable-next-line @typescript-eslint/no-require-imports -- a script that has a cache cannot `import`
  const requireFromBundle = (name: string): unknown => (name.startsWith("./") ? load(name) : require(name));

  /** Only the first call counts, as V8's flags may change after it. */
  function saveCaches(): void {
    if (isSaved) return;
    isSaved = true;
    try {
      for (const [file, script] of uncached) {
        writeFileSync(`${file}.${process.pid}`, script.createCachedData());
        renameSync(`${file}.${process.pid}`, file);
      }
    } catch {
      // A read-only installation only starts more slowly.
    }
  }
  return { load, saveCaches };
}
