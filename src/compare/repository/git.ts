import { spawnSync } from "node:child_process";
import { quote } from "../../base/text/escape.js";
import { relativeTo } from "../../repository/paths.js";

/** A fetch that hangs must not hold a job until the runner gives up. */
const TIMEOUT_MS = 300_000;

/** Reads a repository through git's plumbing: no shell, no checkout, and no change to the working tree. */
export class Repository {
  /** The top of the working tree. Every path here is relative to it, with forward slashes. */
  readonly root: string;

  constructor(cwd: string) {
    this.root = cwd;
    this.root = this.#text("rev-parse", "--show-toplevel");
  }

  get isShallow(): boolean {
    return this.#text("rev-parse", "--is-shallow-repository") === "true";
  }

  /** The commit that a revision names, if this clone has it. */
  resolve(revision: string): string | undefined {
    return this.#attempt("rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`);
  }

  /** The id that a commit records at an absolute path: for a submodule, its own commit. */
  resolveEntry(commit: string, path: string): string | undefined {
    return this.#attempt("rev-parse", "--verify", "--quiet", `${commit}:${relativeTo(this.root, path)}`);
  }

  mergeBase(commit: string): string | undefined {
    return this.#attempt("merge-base", commit, "HEAD");
  }

  /** From the commit itself, which still names its parents when a shallow clone does not have them. */
  parentsOf(commit: string): string[] {
    const [header = ""] = this.#text("cat-file", "commit", commit).split("\n\n");
    return Array.from(header.matchAll(/^parent (\w+)$/gm), ([, parent = ""]) => parent);
  }

  /** Fetches one revision from origin. A depth would turn a full clone shallow, so only a shallow one gets it. */
  fetch(revision: string, depth = 1): string | undefined {
    const limit = this.isShallow ? [`--depth=${depth}`] : [];
    const fetched = this.#attempt(
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-recurse-submodules",
      ...limit,
      "--end-of-options",
      "origin",
      revision,
    );
    return fetched === undefined ? undefined : this.resolve("FETCH_HEAD");
  }

  /** Tracked files, ignored or not, and untracked ones that are not ignored. Some may have been deleted. */
  workingFiles(): string[] {
    return this.#text("ls-files", "-z", "--cached", "--others", "--exclude-standard")
      .split("\0")
      .filter(Boolean);
  }

  /** The files of a commit, each with a name by which `read` gets its content. */
  filesAt(commit: string): Map<string, string> {
    const entries = this.#text("ls-tree", "-r", "-z", commit).matchAll(/(\d+) blob (\w+)\t([^\0]+)/g);
    // A link is read by its path, so that git follows it. A path with a line break would end the request.
    const objectOf = (mode = "", id = "", path = "") =>
      mode === "120000" && !/[\r\n]/.test(path) ? `${commit}:${path}` : id;
    return new Map(Array.from(entries, ([, mode, id, path = ""]) => [path, objectOf(mode, id, path)]));
  }

  /** The content of each object, through one process. A link that leads nowhere is empty. */
  read(objects: readonly string[]): Buffer[] {
    if (objects.length === 0) return [];
    const output = this.#run(["cat-file", "--batch", "--follow-symlinks"], `${objects.join("\n")}\n`);
    let position = 0;
    return objects.map(() => {
      const start = output.indexOf("\n", position) + 1;
      const [, type, size] = /(\w+) (\d+)\n$/.exec(output.toString("utf8", position, start)) ?? [];
      position = size === undefined ? start : start + Number(size) + 1;
      return type === "blob" ? output.subarray(start, position - 1) : Buffer.alloc(0);
    });
  }

  #attempt(...args: string[]): string | undefined {
    try {
      return this.#text(...args);
    } catch {
      return undefined;
    }
  }

  #text(...args: string[]): string {
    return this.#run(args).toString().replace(/\n$/, "");
  }

  #run(args: readonly string[], input?: string): Buffer {
    const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
    const { error, status, stdout, stderr } = spawnSync("git", args, {
      cwd: this.root,
      env,
      input,
      maxBuffer: Infinity,
      timeout: TIMEOUT_MS,
    });
    if (error) throw new Error(`cannot run git: ${error.message}`, { cause: error });
    if (status !== 0)
      throw new Error(
        `git: ${stderr
          .toString()
          .trim()
          .replace(/^fatal: /, "")}`,
      );
    return stdout;
  }
}

/** Where the current work left `revision`, or an error that says how to get it. */
export function mergeBaseWith(repository: Repository, revision: string): string {
  const commit = repository.resolve(revision);
  if (commit === undefined) {
    throw new Error(
      `this clone has no revision ${quote(revision)}; check the name, or fetch it with \`git fetch origin\` (in CI, check out with fetch-depth: 0)`,
    );
  }
  const base = repository.mergeBase(commit);
  if (base !== undefined) return base;
  const advice = repository.isShallow ? "; the clone is shallow, so run `git fetch --unshallow`" : "";
  throw new Error(`${quote(revision)} and HEAD have no commit in common${advice}`);
}
