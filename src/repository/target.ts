import { resolve } from "node:path";
import picomatch from "picomatch";
import type { RepositoryView } from "./view.js";

/** What a path that someone typed stands for. `start` is absolute, and is where a search for it begins. */
export type Target =
  | { readonly kind: "file" | "folder" | "missing"; readonly start: string }
  | { readonly kind: "glob"; readonly start: string; readonly glob: string };

export function targetOf(path: string, from: string, view: RepositoryView): Target {
  const start = resolve(from, path);
  // What exists is a path, whatever characters its name has.
  const kind = view.kindOf(start);
  if (kind) return { kind, start };
  const { isGlob, base, glob } = picomatch.scan(path, { unescape: true });
  return isGlob ? { kind: "glob", start: resolve(from, base), glob } : { kind: "missing", start };
}
