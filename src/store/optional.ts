import type * as Redis from "@redis/client";
import type * as Lmdb from "lmdb";

interface OptionalPackages {
  "@redis/client": typeof Redis;
  lmdb: typeof Lmdb;
}

/** Imports an optional package, and says how to get it when it is missing. */
export async function importOptional<Name extends keyof OptionalPackages>(
  name: Name,
): Promise<OptionalPackages[Name]> {
  try {
    // An app's bundler must leave this import alone: the package may be absent, and lmdb has native code.
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as OptionalPackages[Name];
  } catch (cause) {
    // The shorter code comes from bundlers that turn the import into a `require`.
    if (!/^(ERR_)?MODULE_NOT_FOUND$/.test(String((cause as NodeJS.ErrnoException).code))) throw cause;
    throw new Error(`this store needs the optional package "${name}": run npm install ${name}`, { cause });
  }
}
