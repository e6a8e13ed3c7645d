import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Catalogue } from "../../check/catalogue.js";
import { NO_CONFIG, parseConfig } from "../../check/config.js";
import { parseFile } from "../../base/source/parse.js";
import { readNamed } from "../../repository/files.js";
import type { Repository } from "../../compare/repository/git.js";
import { isOutside, relativeTo } from "../../repository/paths.js";
import { findConfig, type Workspace } from "../../check/workspace/workspace.js";

/** One side of a change: a commit, or the working tree. Paths are absolute. */
export interface Side {
  readonly workspace: Workspace;
  readonly files: readonly string[];
  has(file: string): boolean;
  read(files: readonly string[]): Buffer[];
}

export function workingSide(repository: Repository, workspace: Workspace): Side {
  const has = (file: string) => existsSync(file) && statSync(file).isFile();
  return {
    workspace,
    files: repository.workingFiles().map((file) => join(repository.root, file)),
    has,
    read: (files) => files.map((file) => readNamed(file, relativeTo(workspace.cwd, file), readFileSync)),
  };
}

/** With no commit, the side is empty. Files outside the repository are the same on both sides. */
export async function committedSide(
  repository: Repository,
  commit: string | undefined,
  working: Side,
  namedConfig: string | undefined,
  catalogue: Catalogue,
): Promise<Side> {
  const { cwd } = working.workspace;
  const objects = new Map(
    [...(commit === undefined ? [] : repository.filesAt(commit))].map(([file, id]) => [
      join(repository.root, file),
      id,
    ]),
  );
  const isForeign = (file: string) => isOutside(relativeTo(repository.root, file));
  const has = (file: string) => (isForeign(file) ? working.has(file) : objects.has(file));
  function read(files: readonly string[]): Buffer[] {
    const committed = repository.read(files.flatMap((file) => objects.get(file) ?? [])).reverse();
    return files.flatMap((file) => (objects.has(file) ? (committed.pop() ?? []) : working.read([file])));
  }

  const configFile = namedConfig === undefined ? findConfig(cwd, has) : [resolve(cwd, namedConfig)].find(has);
  const [content] = configFile === undefined ? [] : read([configFile]);
  // A configuration that was broken allowed nothing, so all that the new one loosens is shown.
  const config =
    configFile &&
    content &&
    (await parseConfig(parseFile(content, configFile), configFile, catalogue).catch(() => undefined));
  const workspace = {
    cwd,
    root: configFile === undefined ? cwd : dirname(configFile),
    configFile,
    config: config || NO_CONFIG,
  };
  return { workspace, files: [...objects.keys()], has, read };
}

export function contentsOf(side: Side, files: readonly string[]): Map<string, Buffer> {
  const present = files.filter((file) => side.has(file));
  return new Map(side.read(present).map((content, index) => [present[index] ?? "", content]));
}

export const isSame = (one: Buffer | undefined, other: Buffer | undefined) =>
  one && other ? one.equals(other) : one === other;
