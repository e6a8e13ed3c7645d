import { dirname, join, resolve } from "node:path";
import type { Catalogue } from "../catalogue.js";
import { type Config, NO_CONFIG, parseConfig } from "../config.js";
import { parseFile } from "../../base/source/parse.js";
import { listed } from "../../base/text/phrases.js";
import { readNamed } from "../../repository/files.js";
import { ancestry, relativeTo } from "../../repository/paths.js";
import type { RepositoryView } from "../../repository/view.js";
import { WorkingTree } from "../../repository/working-tree.js";

const CONFIG_NAMES = ["aclint.config.yaml", "aclint.config.yml", "aclint.config.json"];

/** Where a run stands, and the configuration that holds there. Plain data. */
export interface Workspace {
  readonly cwd: string;
  /** The folder that the configuration's paths start from. */
  readonly root: string;
  readonly configFile?: string;
  readonly config: Config;
}

/** Reads the configuration that is named, or else the nearest one at or above `cwd`. */
export async function openWorkspace(
  cwd: string,
  catalogue: Catalogue,
  named?: string,
  view: RepositoryView = new WorkingTree(),
): Promise<Workspace> {
  const configFile = named === undefined ? findConfig(cwd, view) : resolve(cwd, named);
  if (configFile === undefined) return { cwd, root: cwd, config: NO_CONFIG };
  const name = relativeTo(cwd, configFile);
  const config = await parseConfig(
    parseFile(
      readNamed(name, () => view.read(configFile)),
      name,
    ),
    name,
    catalogue,
  );
  return { cwd, root: dirname(configFile), configFile, config };
}

function findConfig(cwd: string, view: RepositoryView): string | undefined {
  for (const folder of ancestry(cwd)) {
    const found = CONFIG_NAMES.map((name) => join(folder, name)).filter((file) => view.kindOf(file));
    if (found.length > 1) {
      throw new Error(
        `${listed(
          found.map((file) => relativeTo(cwd, file)),
          "and",
        )} are both configurations; keep one`,
      );
    }
    if (found.length > 0) return found[0];
  }
  return undefined;
}
