import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { sep } from "node:path";
import { readBounded } from "../base/source/file.js";
import { reasonOf } from "../base/text/phrases.js";
import { type IgnoreRules, ignoreRulesAt } from "./gitignore.js";
import { EMPTY_LISTING, type Listing, type RepositoryView, underLink } from "./view.js";

const NEVER_ENTERED = new Set(["node_modules", ".git"]);

/** The files on disk. It remembers its listings, so make a new one for each run. */
export class WorkingTree implements RepositoryView {
  readonly #listings = new Map<string, Listing>();

  list(folder: string): Listing {
    const real = this.realPath(folder);
    if (real === undefined || this.kindOf(real) !== "folder") return EMPTY_LISTING;
    const listing = this.#listings.get(real) ?? this.#walk(real);
    this.#listings.set(real, listing);
    return underLink(listing, real, folder);
  }

  read(file: string, extent?: "whole"): Buffer {
    return extent === "whole" ? readFileSync(file) : readBounded(file);
  }

  kindOf(path: string): "file" | "folder" | undefined {
    if (!existsSync(path)) return undefined;
    return statSync(path).isDirectory() ? "folder" : "file";
  }

  realPath(path: string): string | undefined {
    return existsSync(path) ? realpathSync.native(path) : undefined;
  }

  #walk(start: string): Listing {
    const [files, linkedFolders, repositories]: [string[], string[], string[]] = [[], [], []];
    const unreadable: Listing["unreadable"][number][] = [];

    function addLink(path: string): void {
      const target = existsSync(path) ? statSync(path) : undefined;
      if (target?.isDirectory()) linkedFolders.push(path);
      else if (!target || target.isFile()) files.push(path);
    }

    function search(folder: string, inherited?: IgnoreRules): void {
      try {
        const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) =>
          a.name < b.name ? -1 : 1,
        );
        const isNestedRepository = inherited && entries.some(({ name }) => name === ".git");
        if (isNestedRepository) repositories.push(folder);
        const above = inherited && !isNestedRepository ? inherited : ignoreRulesAt(folder);
        const hasOwn = entries.some((entry) => entry.name === ".gitignore" && entry.isFile());
        const rules = hasOwn ? above.within(folder) : above;
        for (const entry of entries) {
          const path = folder + (folder.endsWith(sep) ? "" : sep) + entry.name;
          if (NEVER_ENTERED.has(entry.name) || rules.ignores(path, entry.isDirectory())) continue;
          if (entry.isDirectory()) search(path, rules);
          else if (entry.isFile()) files.push(path);
          else if (entry.isSymbolicLink()) addLink(path);
        }
      } catch (error) {
        unreadable.push({ folder, reason: reasonOf(error) });
      }
    }

    search(start);
    return { files, linkedFolders, repositories, unreadable };
  }
}
