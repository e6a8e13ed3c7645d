/** What a folder holds, at any depth. Paths are absolute, and sorted. */
export interface Listing {
  /** Files, and links to files. A broken link is listed too, so that reading it fails aloud. */
  readonly files: readonly string[];
  /** Links to folders. Like git, a listing does not enter them. */
  readonly linkedFolders: readonly string[];
  /** Submodules and other repositories inside this one. Only the working tree lists their files. */
  readonly repositories: readonly string[];
  /** A folder that cannot be read may hold contracts, so it is never passed over in silence. */
  readonly unreadable: readonly { readonly folder: string; readonly reason: string }[];
}

/**
 * The files of a repository at one moment: the working tree, or a commit. Whatever searches or compares
 * is written once against this, so that "now" and "before" cannot disagree. Paths are absolute.
 */
export interface RepositoryView {
  /** Inside a repository, git says which files exist. `node_modules` is never entered. */
  list(folder: string): Listing;
  /** By default it stops one byte past `MAX_BYTES`, so that a parser can refuse a huge file quickly. It may throw. */
  read(file: string, extent?: "whole"): Buffer;
  /** What is at a path, once its links are followed. */
  kindOf(path: string): "file" | "folder" | undefined;
  /** The path with every link followed, or nothing if it leads nowhere. */
  realPath(path: string): string | undefined;
}

export const EMPTY_LISTING: Listing = { files: [], linkedFolders: [], repositories: [], unreadable: [] };

/** Applies one change to each list of paths in a listing. */
export function withPaths(listing: Listing, change: (paths: readonly string[]) => string[]): Listing {
  const { files, linkedFolders, repositories, unreadable } = listing;
  return {
    files: change(files),
    linkedFolders: change(linkedFolders),
    repositories: change(repositories),
    unreadable,
  };
}

/** The listing of a real folder, under the name of a link that leads to it. */
export function underLink(listing: Listing, real: string, link: string): Listing {
  return real === link
    ? listing
    : withPaths(listing, (paths) => paths.map((path) => link + path.slice(real.length)));
}

/** Empty if the file is missing or cannot be read. It is read whole, so no view keeps its content. */
export function textIn(view: RepositoryView, file: string): string {
  try {
    return view.read(file, "whole").toString();
  } catch {
    return "";
  }
}
