import { basename, dirname, extname, isAbsolute, join, parse, sep } from "node:path";
import { groupByKeys } from "../base/group.js";
import { MAX_BYTES } from "../base/source/faults.js";
import type { Git, TreeEntry } from "./git.js";
import { ancestry, isWithin } from "./paths.js";
import { EMPTY_LISTING, type Listing, type RepositoryView, underLink } from "./view.js";

/** Linux gives up after as many. */
const MAX_LINKS = 40;

export interface CommitTreeOptions {
  readonly git: Git;
  /** By absolute path. */
  readonly entries: ReadonlyMap<string, TreeEntry>;
  /** What lies outside the repository or in a submodule is read from here. */
  readonly disk: RepositoryView;
  /** Whether the disk has the same content at a path. Reading it there is much faster than asking git. */
  readonly isOnDisk: (file: string) => boolean;
}

/** The files that git records, read with no checkout. */
export class CommitTree implements RepositoryView {
  readonly #options: CommitTreeOptions;
  /** Each folder, with the paths that are directly in it. */
  readonly #folders = new Map<string, string[]>();
  readonly #blobs = new Map<string, Buffer>();
  readonly #listings = new Map<string, Listing>();
  #batches: ReadonlyMap<string, readonly [string, TreeEntry][]> | undefined;

  constructor(options: CommitTreeOptions) {
    this.#options = options;
    this.#folders.set(options.git.root, []);
    for (const path of options.entries.keys()) this.#add(path);
  }

  list(folder: string): Listing {
    const real = this.realPath(folder);
    if (real === undefined) return EMPTY_LISTING;
    if (!this.#folders.has(real)) return underLink(this.#options.disk.list(real), real, folder);
    const listing = this.#listings.get(real) ?? this.#listReal(real);
    this.#listings.set(real, listing);
    return underLink(listing, real, folder);
  }

  read(file: string, extent?: "whole"): Buffer {
    const real = this.realPath(file);
    if (real === undefined) throw new Error("no such file or directory");
    const entry = this.#options.entries.get(real);
    if (entry?.kind !== "file" || this.#options.isOnDisk(real)) return this.#options.disk.read(real, extent);
    const content = this.#blobOf(real, entry);
    return extent === "whole" ? content : content.subarray(0, MAX_BYTES + 1);
  }

  kindOf(path: string): "file" | "folder" | undefined {
    const real = this.realPath(path);
    if (real === undefined) return undefined;
    if (this.#options.entries.get(real)?.kind === "file") return "file";
    return this.#folders.has(real) ? "folder" : this.#options.disk.kindOf(real);
  }

  realPath(path: string): string | undefined {
    const { entries, disk } = this.#options;
    if (entries.get(path)?.kind === "file" || this.#folders.has(path)) return path;
    // Most questions are a resolver's guesses, in a folder that git records.
    if (!entries.has(path) && this.#folders.has(dirname(path)) && /[^./\\]$/.test(path)) return undefined;

    // Segment by segment, as the system does it: `..` after a link leaves the link's target.
    let current = parse(path).root;
    const remaining = path.slice(current.length).split(sep);
    let links = 0;
    for (let segment = remaining.shift(); segment !== undefined; segment = remaining.shift()) {
      const next = join(current, segment);
      const entry = entries.get(next);
      if (entry?.kind === "link") {
        if (++links > MAX_LINKS) return undefined;
        const target = this.#blobOf(next, entry).toString();
        remaining.unshift(...target.split("/"));
        if (isAbsolute(target)) current = parse(current).root;
        continue;
      }
      const real = entry || this.#folders.has(next) ? next : this.#isUnrecorded(next) && disk.realPath(next);
      if (!real) return undefined;
      current = real;
    }
    return current;
  }

  /** Whether a path is one that no commit of this repository could speak for. */
  #isUnrecorded(path: string): boolean {
    const { git, entries } = this.#options;
    return !isWithin(git.root, path) || ancestry(path).some((one) => entries.get(one)?.kind === "submodule");
  }

  #add(path: string): void {
    const folder = dirname(path);
    if (!this.#folders.has(folder)) {
      this.#folders.set(folder, []);
      this.#add(folder);
    }
    this.#folders.get(folder)?.push(path);
  }

  #listReal(start: string): Listing {
    const [files, linkedFolders, repositories]: [string[], string[], string[]] = [[], [], []];
    const visit = (path: string): void => {
      const kind = this.#options.entries.get(path)?.kind;
      if (basename(path) === "node_modules") return;
      if (kind === undefined) this.#folders.get(path)?.forEach(visit);
      else if (kind === "submodule") repositories.push(path);
      else if (kind === "link" && this.kindOf(path) === "folder") linkedFolders.push(path);
      else files.push(path);
    };
    this.#folders.get(start)?.forEach(visit);
    return { files, linkedFolders, repositories, unreadable: [] };
  }

  /** Starting git is slow, so all the files with the same ending are fetched when the first is read. */
  #blobOf(path: string, entry: TreeEntry): Buffer {
    const { git, entries, isOnDisk } = this.#options;
    const batchOf = (file: string, { kind }: TreeEntry) => (kind === "file" ? extname(file) : kind);
    if (!this.#blobs.has(entry.id)) {
      this.#batches ??= groupByKeys(entries, ([file, one]) =>
        one.kind === "file" && isOnDisk(file) ? [] : [batchOf(file, one)],
      );
      const ids = (this.#batches.get(batchOf(path, entry)) ?? []).map(([, { id }]) => id);
      for (const [id, content] of git.readBlobs(ids)) this.#blobs.set(id, content);
    }
    const content = this.#blobs.get(entry.id);
    if (!content) throw new Error("this clone does not have its content");
    return content;
  }
}
