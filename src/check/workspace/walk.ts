import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { ignoreRules } from "./patterns.js";
import { ancestry, relativeTo, repositoryRoot } from "../../repository/paths.js";

interface Visitor {
  enters(folder: string): boolean;
  wants(file: string): boolean;
  /** A folder that cannot be read may hold contracts, so it is never passed over in silence. */
  failed(folder: string, error: unknown): void;
}

/** Says whether one .gitignore ignores a path, brings it back, or has no opinion. */
type Gitignore = (path: string, isFolder: boolean) => boolean | undefined;

const NEVER_ENTERED = new Set(["node_modules", ".git"]);

/** The wanted files below a folder that git would not ignore. Like git, it follows no link to a folder. */
export function walk(start: string, visitor: Visitor): string[] {
  const found: string[] = [];
  function search(folder: string, inherited: readonly Gitignore[]): void {
    try {
      const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
      const hasOwn = entries.some((entry) => entry.name === ".gitignore" && entry.isFile());
      const gitignores = hasOwn ? [gitignoreIn(folder), ...inherited] : inherited;
      for (const entry of entries) {
        const path = folder + (folder.endsWith(sep) ? "" : sep) + entry.name;
        if (entry.isDirectory()) {
          const skipped = NEVER_ENTERED.has(entry.name) || isIgnored(gitignores, path, true);
          if (!skipped && visitor.enters(path)) search(path, gitignores);
        } else if (
          visitor.wants(path) &&
          !isIgnored(gitignores, path, false) &&
          (entry.isFile() || isLinkedFile(path))
        ) {
          found.push(path);
        }
      }
    } catch (error) {
      visitor.failed(folder, error);
    }
  }
  search(start, gitignoresAbove(start));
  return found;
}

/** A broken link counts, so that reading it fails aloud. */
const isLinkedFile = (path: string) => !existsSync(path) || statSync(path).isFile();

/** The nearest .gitignore with an opinion decides. */
function isIgnored(gitignores: readonly Gitignore[], path: string, isFolder: boolean): boolean {
  return (
    gitignores.map((gitignore) => gitignore(path, isFolder)).find((opinion) => opinion !== undefined) ?? false
  );
}

function gitignoreIn(folder: string): Gitignore {
  const rules = ignoreRules(readFileSync(join(folder, ".gitignore"), "utf8"));
  return (path, isFolder) => {
    const { ignored, unignored } = rules.test(relativeTo(folder, path) + (isFolder ? "/" : ""));
    return ignored || unignored ? ignored : undefined;
  };
}

/** One that ignores the start itself is set aside: a folder that was asked for is searched. */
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
