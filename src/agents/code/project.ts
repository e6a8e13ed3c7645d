import { basename, dirname, join, posix, sep } from "node:path";
import picomatch from "picomatch";
import { memoized } from "../../base/memo.js";
import { isWithin, relativeTo } from "../../repository/paths.js";
import type { RepositoryView } from "../../repository/view.js";
import { MANIFESTS } from "../manifests.js";

export const decode = (content: Buffer) => new TextDecoder().decode(content);

/** The files that an import may lead to. Nothing outside the root exists, even by way of a link. */
export class Project {
  readonly view: RepositoryView;
  readonly root: string;
  readonly #realRoot: string;
  readonly #kinds = new Map<string, "file" | "folder" | undefined>();

  constructor(view: RepositoryView, root: string) {
    this.view = view;
    this.root = root;
    this.#realRoot = view.realPath(root) ?? root;
  }

  #kindOf(path: string) {
    if (this.#kinds.has(path)) return this.#kinds.get(path);
    const kind = isWithin(this.root, path) && !path.includes("\0") ? this.view.kindOf(path) : undefined;
    const real = kind && this.view.realPath(path);
    const isOurs =
      real &&
      isWithin(this.#realRoot, real) &&
      !real.slice(this.#realRoot.length).split(sep).includes("node_modules");
    this.#kinds.set(path, isOurs ? kind : undefined);
    return this.#kinds.get(path);
  }

  isFile = (path: string) => this.#kindOf(path) === "file";
  isFolder = (path: string) => this.#kindOf(path) === "folder";
  files = () => this.view.list(this.root).files;

  /** The folders from a file's own up to the root. */
  foldersAbove(file: string): readonly string[] {
    return this.#foldersFrom(dirname(file));
  }

  readonly #foldersFrom = this.upwards((folder) => [folder]);

  /** The folder of the nearest manifest, or else the root. */
  packageOf = (file: string): string => this.packageAt(dirname(file));

  packageAt = memoized(
    (start: string) =>
      this.#foldersFrom(start).find((folder) => this.manifestsIn(folder).length > 0) ?? this.root,
  );

  manifestsIn = memoized((folder: string) => MANIFESTS.map((name) => join(folder, name)).filter(this.isFile));

  /** Gives what `lookIn` finds in a folder and in each one above it, nearest first. Each folder is asked once. */
  upwards<Found>(lookIn: (folder: string) => readonly Found[]): (folder: string) => readonly Found[] {
    const from: (folder: string) => readonly Found[] = memoized((folder) => {
      if (!isWithin(this.root, folder)) return [];
      return [...lookIn(folder), ...(folder === this.root ? [] : from(dirname(folder)))];
    });
    return from;
  }

  /** The closest file of a name, in a folder or above it. */
  nearest(folder: string, name: string): string | undefined {
    return this.#named(name)(folder)[0];
  }

  readonly #named = memoized((name: string) =>
    this.upwards((folder) => [join(folder, name)].filter(this.isFile)),
  );

  /** The manifests of the members of a workspace, given its folder and its globs. A leading `!` excludes. */
  membersOf(folder: string, globs: readonly unknown[], manifests: readonly string[]): string[] {
    const patterns = globs.filter((glob) => typeof glob === "string");
    const tidy = (glob: string) => posix.join(glob.replace(/^!/, ""), ".");
    const [wanted, ignore] = [false, true].map((isExcluded) =>
      patterns.filter((glob) => glob.startsWith("!") === isExcluded).map(tidy),
    );
    if (!wanted?.length) return [];
    const isMember = picomatch(wanted, { ignore });
    return this.files().filter(
      (file) => manifests.includes(basename(file)) && isMember(relativeTo(folder, dirname(file))),
    );
  }

  /** Empty if the file is missing or cannot be read. */
  textOf(file: string): string {
    try {
      return this.isFile(file) ? decode(this.view.read(file)) : "";
    } catch {
      return "";
    }
  }
}
