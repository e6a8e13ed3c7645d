import { dirname, join, sep } from "node:path";
import { ancestry, isWithin } from "../../repository/paths.js";
import type { RepositoryView } from "../../repository/view.js";

export const decode = (content: Buffer) => new TextDecoder().decode(content);

/** The files that an import may lead to. Nothing outside the root exists, even by way of a link. */
export class Project {
  readonly view: RepositoryView;
  readonly #root: string;
  readonly #realRoot: string;
  readonly #kinds = new Map<string, "file" | "folder" | undefined>();

  constructor(view: RepositoryView, root: string) {
    this.view = view;
    this.#root = root;
    this.#realRoot = view.realPath(root) ?? root;
  }

  #kindOf(path: string) {
    if (this.#kinds.has(path)) return this.#kinds.get(path);
    const kind = isWithin(this.#root, path) && !path.includes("\0") ? this.view.kindOf(path) : undefined;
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
  files = () => this.view.list(this.#root).files;

  /** The folders from a file's own up to the root. */
  foldersAbove(file: string): string[] {
    return ancestry(dirname(file)).filter((folder) => isWithin(this.#root, folder));
  }

  /** The closest file of a name, in a folder or above it. */
  nearest(folder: string, name: string): string | undefined {
    return this.foldersAbove(join(folder, name))
      .map((above) => join(above, name))
      .find(this.isFile);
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
