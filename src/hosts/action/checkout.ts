import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ancestry, isWithin, relativeTo, repositoryRoot } from "../../repository/paths.js";
import type { Inputs } from "./inputs.js";

/**
 * `actions/checkout` with a `path` puts the repository below the workspace. The Action then moves there, so that
 * everything is as it would be at the root. Inputs are written from the workspace, so they are respelt.
 */
export function enterCheckout(inputs: Inputs): Inputs {
  const workspace = process.cwd();
  const root = checkoutOf(inputs.paths, workspace) ?? workspace;
  trust(repositoryRoot(root) ?? root);
  if (root === workspace) return inputs;
  process.chdir(root);
  const respelt = (path: string) => relativeTo(root, resolve(workspace, path)) || ".";
  const { paths, config, baseline, harnessModule } = inputs;
  return {
    ...inputs,
    paths: paths.map(respelt),
    config: config && respelt(config),
    baseline: baseline && respelt(baseline),
    harnessModule: harnessModule && respelt(harnessModule),
  };
}

/** The one clone that holds all the paths. A submodule is none: its `.git` is a file. */
function checkoutOf(paths: readonly string[], workspace: string): string | undefined {
  const isClone = (folder: string) =>
    existsSync(join(folder, ".git")) && statSync(join(folder, ".git")).isDirectory();
  const cloneOf = (path: string) =>
    ancestry(resolve(workspace, path)).find((folder) => isWithin(workspace, folder) && isClone(folder));
  // With no paths, a workspace that holds nothing but one folder stands for that folder.
  const [only, ...others] = new Set((paths.length > 0 ? paths : readdirSync(workspace)).map(cloneOf));
  return others.length === 0 ? only : undefined;
}

/** In a `container:` job another user owns the workspace, and git would refuse to read it. */
function trust(repository: string): void {
  const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  process.env[`GIT_CONFIG_KEY_${count}`] = "safe.directory";
  process.env[`GIT_CONFIG_VALUE_${count}`] = repository.replaceAll("\\", "/");
  process.env.GIT_CONFIG_COUNT = String(count + 1);
}
