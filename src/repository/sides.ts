import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { CommitTree } from "./commit-tree.js";
import { Git, type TreeEntry } from "./git.js";
import { isWithin } from "./paths.js";
import { type RepositoryView, withPaths } from "./view.js";
import { WorkingTree } from "./working-tree.js";

export interface Submodule {
  readonly path: string;
  readonly change?: "is new" | "is gone" | "is at another commit";
}

/** A commit and the working tree, ready to be compared. Neither lists the files of a submodule. */
export interface Sides {
  readonly root: string;
  readonly before: RepositoryView;
  readonly after: RepositoryView;
  /** True only if a path leads to the same content on both sides. It reads neither. */
  readonly isUnchanged: (file: string) => boolean;
  /** Whether git records a path now. */
  readonly isTracked: (file: string) => boolean;
  /** The submodules of either side. */
  readonly submodules: readonly Submodule[];
  /** Whether a sparse checkout lacks some files that did not change. Those are left out of both sides. */
  readonly isSparse: boolean;
}

/** With no commit, the old side is empty. */
export function openSides(git: Git, commit: string | undefined): Sides {
  const disk = new WorkingTree();
  const committed = commit === undefined ? new Map<string, TreeEntry>() : git.entriesAt(commit);
  const index = git.indexEntries();
  const changed = new Set(commit === undefined ? [] : git.changedSince(commit));

  // Git does not look at the disk for a flagged path. If the disk lacks it, the index stands in.
  const absent = new Map<string, TreeEntry>();
  const isLink = (path: string) => [committed, index].some((entries) => entries.get(path)?.kind === "link");
  // A partial clone would have to fetch what did not change, so that is left out, unless a link may now lead to it.
  const hasRelinked = [...changed].some(isLink);
  let isSparse = false;
  for (const [path, entry] of index) {
    if (!entry.flag || entry.kind === "submodule") continue;
    if (entry.flag !== "sparse" || lstatSync(path, { throwIfNoEntry: false })) changed.add(path);
    else if (hasRelinked || committed.get(path)?.id !== entry.id) absent.set(path, entry);
    else isSparse = committed.delete(path);
  }

  const isOnDisk = (file: string) => committed.has(file) && !changed.has(file) && !absent.has(file);
  const before = new CommitTree({ git, entries: committed, disk, isOnDisk });
  // The disk cannot follow a link to a file that it lacks.
  const links = [...index].filter(
    ([path, { kind }]) => kind === "link" && lstatSync(path, { throwIfNoEntry: false }),
  );
  const offDisk = new CommitTree({
    git,
    entries: new Map([...absent, ...links]),
    disk,
    isOnDisk: () => false,
  });
  const after = absent.size > 0 ? overlaid(disk, offDisk) : disk;
  return {
    root: git.root,
    before: withoutNestedRepositories(before),
    after: withoutNestedRepositories(after),
    isUnchanged(file) {
      const real = before.realPath(file);
      if (real === undefined || (committed.has(real) && changed.has(real))) return false;
      // Git has vouched for a plain file. Behind a link, the way to it may have changed.
      return (real === file && committed.has(file)) || real === after.realPath(file);
    },
    isTracked: (file) => index.has(file),
    submodules: submodulesOf(committed, index),
    isSparse,
  };
}

function submodulesOf(
  before: ReadonlyMap<string, TreeEntry>,
  after: ReadonlyMap<string, TreeEntry>,
): Submodule[] {
  const paths = [...before, ...after].filter(([, { kind }]) => kind === "submodule").map(([path]) => path);
  return [...new Set(paths)].map((path) => {
    const [was, now] = [before.get(path), after.get(path)];
    if (was?.kind !== "submodule") return { path, change: "is new" };
    if (now?.kind !== "submodule") return { path, change: "is gone" };
    const checkedOut = existsSync(join(path, ".git")) ? Git.headOf(path) : undefined;
    return [now.id, checkedOut ?? now.id].every((id) => id === was.id)
      ? { path }
      : { path, change: "is at another commit" };
  });
}

function overlaid(top: RepositoryView, bottom: RepositoryView): RepositoryView {
  const holderOf = (path: string) => (top.kindOf(path) ? top : bottom);
  return {
    list(folder) {
      const listing = top.list(folder);
      const { files, linkedFolders } = bottom.list(folder);
      return {
        ...listing,
        files: [...new Set([...listing.files, ...files])].sort(),
        linkedFolders: [...new Set([...listing.linkedFolders, ...linkedFolders])].sort(),
      };
    },
    read: (file, extent) => holderOf(file).read(file, extent),
    kindOf: (path) => holderOf(path).kindOf(path),
    realPath: (path) => holderOf(path).realPath(path),
  };
}

function withoutNestedRepositories(view: RepositoryView): RepositoryView {
  return {
    list(folder) {
      const listing = view.list(folder);
      const isNested = (path: string) =>
        listing.repositories.some((root) => root !== path && isWithin(root, path));
      return withPaths(listing, (paths) => paths.filter((path) => !isNested(path)));
    },
    read: (file, extent) => view.read(file, extent),
    kindOf: (path) => view.kindOf(path),
    realPath: (path) => view.realPath(path),
  };
}
