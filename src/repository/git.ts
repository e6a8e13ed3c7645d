import { join, resolve } from "node:path";
import { quote } from "../base/text/escape.js";
import { repositoryRoot } from "./paths.js";

/** A fetch that hangs must not hold a job until the runner gives up. */
const TIMEOUT_MS = 300_000;

/** What a commit or the index records at a path. For a submodule, `id` is its own commit. */
export interface TreeEntry {
  readonly kind: "file" | "link" | "submodule";
  readonly id: string;
  /** In the index, why git does not compare it with the disk. */
  readonly flag?: "sparse" | "assumed-unchanged";
}

const kindOf = (mode = "") => (mode === "120000" ? "link" : mode === "160000" ? "submodule" : "file");

/** A hook inherits these, and they hold only in the folder where git started it. */
const LOCATIONS = ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/** Git finds a repository by itself wherever there is a `.git`. Elsewhere it needs these, from any folder. */
function locationsFor(cwd: string): NodeJS.ProcessEnv {
  const isFound = repositoryRoot(cwd) !== undefined;
  return Object.fromEntries(
    LOCATIONS.map((name) => {
      const path = process.env[name];
      return [name, path && !isFound ? resolve(path) : undefined];
    }),
  );
}

/** Runs git with no shell, and gives its output. It throws git's own complaint. */
export function runGit(cwd: string, args: readonly string[], { input }: { input?: string } = {}): Buffer {
  // Not imported: loading it would slow down every run that is given its files by name.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  // A repository's configuration can name a program as its monitor, and a search must run none.
  const { error, status, stdout, stderr } = spawnSync("git", ["-c", "core.fsmonitor=", ...args], {
    cwd,
    env: { ...process.env, GIT_TERMINAL_PROMPT: "0", ...locationsFor(cwd) },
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

const textOf = (cwd: string, args: readonly string[]) => runGit(cwd, args).toString().replace(/\n$/, "");

function attempt(cwd: string, args: readonly string[]): string | undefined {
  try {
    return textOf(cwd, args);
  } catch {
    return undefined;
  }
}

/** Reads a repository through git's plumbing, with no change to the working tree. Paths are absolute. */
export class Git {
  /** The top of the working tree. */
  readonly root: string;

  constructor(cwd: string) {
    // Git spells an absolute path its own way, as `C:/repo` on Windows. So it is asked only for the way up.
    this.root = resolve(cwd, textOf(cwd, ["rev-parse", "--show-cdup"]));
  }

  /** The commit that is checked out in a folder, if git will say. */
  static headOf(folder: string): string | undefined {
    return attempt(folder, ["--git-dir=.git", "rev-parse", "--verify", "--quiet", "HEAD"]);
  }

  get isShallow(): boolean {
    return textOf(this.root, ["rev-parse", "--is-shallow-repository"]) === "true";
  }

  /** The commit that a revision names, if this clone has it. */
  resolve(revision: string): string | undefined {
    return attempt(this.root, [
      "rev-parse",
      "--verify",
      "--quiet",
      "--end-of-options",
      `${revision}^{commit}`,
    ]);
  }

  mergeBase(commit: string): string | undefined {
    return attempt(this.root, ["merge-base", "--end-of-options", commit, "HEAD"]);
  }

  /** From the commit itself, which still names its parents when a shallow clone does not have them. */
  parentsOf(commit: string): string[] {
    const [header = ""] = textOf(this.root, ["cat-file", "commit", commit]).split("\n\n");
    return Array.from(header.matchAll(/^parent (\w+)$/gm), ([, parent = ""]) => parent);
  }

  /** Fetches one revision from origin. A depth would turn a full clone shallow, so only a shallow one gets it. */
  fetch(revision: string, depth = 1): string | undefined {
    const options = [
      "--quiet",
      "--no-tags",
      "--no-recurse-submodules",
      ...(this.isShallow ? [`--depth=${depth}`] : []),
    ];
    const fetched = attempt(this.root, ["fetch", ...options, "--end-of-options", "origin", revision]);
    return fetched === undefined ? undefined : this.resolve("FETCH_HEAD");
  }

  entriesAt(commit: string): Map<string, TreeEntry> {
    const lines = textOf(this.root, ["ls-tree", "-r", "-z", commit]).matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g);
    return new Map(
      Array.from(lines, ([, mode, id = "", path = ""]) => [
        join(this.root, path),
        { kind: kindOf(mode), id },
      ]),
    );
  }

  indexEntries(): Map<string, TreeEntry> {
    const lines = textOf(this.root, ["ls-files", "-z", "--stage", "-v"]).matchAll(
      /(\S) (\d+) (\w+) \d\t([^\0]+)/g,
    );
    return new Map(
      Array.from(lines, ([, tag = "", mode, id = "", path = ""]) => {
        const flag = /s/i.test(tag) ? "sparse" : /[a-z]/.test(tag) ? "assumed-unchanged" : undefined;
        return [join(this.root, path), { kind: kindOf(mode), id, flag }];
      }),
    );
  }

  /** The tracked paths that may differ between a commit and the disk. A file that was only touched is among them. */
  changedSince(commit: string): string[] {
    const options = ["-z", "--name-only", "--no-renames", "--ignore-submodules=dirty"];
    const paths = textOf(this.root, ["diff-index", ...options, commit, "--"]).split("\0");
    return paths.filter(Boolean).map((path) => join(this.root, path));
  }

  /** The content of each blob that the clone has, by id, through one process. */
  readBlobs(ids: readonly string[]): Map<string, Buffer> {
    const output = runGit(this.root, ["cat-file", "--batch"], { input: ids.map((id) => `${id}\n`).join("") });
    const blobs = new Map<string, Buffer>();
    let position = 0;
    for (const id of ids) {
      const start = output.indexOf("\n", position) + 1;
      const size = / blob (\d+)\n$/.exec(output.toString("utf8", position, start))?.[1];
      position = size === undefined ? start : start + Number(size) + 1;
      if (size !== undefined) blobs.set(id, output.subarray(start, position - 1));
    }
    return blobs;
  }
}

/** Where the current work left `revision`, or an error that says how to get it. */
export function mergeBaseWith(git: Git, revision: string): string {
  const commit = git.resolve(revision);
  if (commit === undefined) {
    throw new Error(
      `this clone has no revision ${quote(revision)}; check the name, or fetch it with \`git fetch origin\` (in CI, check out with fetch-depth: 0)`,
    );
  }
  const base = git.mergeBase(commit);
  if (base !== undefined) return base;
  const advice = git.isShallow ? "; the clone is shallow, so run `git fetch --unshallow`" : "";
  throw new Error(`${quote(revision)} and HEAD have no commit in common${advice}`);
}
