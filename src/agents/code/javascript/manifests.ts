/** The files from which the resolver learns where an import leads. */
import { isDeepStrictEqual } from "node:util";
import { parse } from "jsonc-parser";
import { type Data, isMap } from "../../../base/data.js";

export const DENO_CONFIGS = ["deno.json", "deno.jsonc"];
export const IMPORT_MAPS = [...DENO_CONFIGS, "import_map.json"];
export const PNPM_WORKSPACE = "pnpm-workspace.yaml";

/** What a `package.json` says to other packages. The rest of it speaks only for its own files. */
const PUBLIC_KEYS = ["name", "exports", "main", "workspaces"];
/** A configuration or an import map may have any name, so it is known by its keys. */
const CONFIG_KEYS = ["compilerOptions", "extends", "references", "include", "files", "imports", "importMap"];

export function parseManifest(text: string): Data {
  const parsed: unknown = text && parse(text, [], { allowTrailingComma: true });
  return isMap(parsed) ? parsed : {};
}

/** Whether an edit to a file may change where an import leads, outside the file's own package. */
export function redirectsScripts(name: string, readSides: () => readonly string[]): boolean {
  if ([...IMPORT_MAPS, PNPM_WORKSPACE].includes(name)) return true;
  if (!/\.jsonc?$/i.test(name)) return false;
  const texts = readSides();
  const [before = {}, after = {}] = texts.map(parseManifest);
  const keys = name === "package.json" ? PUBLIC_KEYS : CONFIG_KEYS;
  return (
    keys.some((key) => !isDeepStrictEqual(before[key], after[key])) ||
    // Even an empty one hides the one above it.
    (/^(?:package|[tj]sconfig)\.json$/.test(name) && texts.includes(""))
  );
}
