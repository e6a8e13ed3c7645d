import { dirname, join, resolve } from "node:path";
import type { Catalogue } from "../catalogue.js";
import { type Config, NO_CONFIG, parseConfig } from "../config.js";
import { extended } from "../layers.js";
import { parseFile } from "../../base/source/parse.js";
import { quote } from "../../base/text/escape.js";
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
  /** The configuration, and then each file that it extends, nearest first. */
  readonly configFiles: readonly string[];
  readonly config: Config;
}

/**
 * Reads the configuration that is named, or else the nearest one at or above `cwd`.
 * `readMissing` stands in for an extended file that the view lacks, which is otherwise an error.
 */
export async function openWorkspace(
  cwd: string,
  catalogue: Catalogue,
  named?: string,
  view: RepositoryView = new WorkingTree(),
  readMissing?: (file: string) => Buffer,
): Promise<Workspace> {
  const first = named === undefined ? findConfig(cwd, view) : resolve(cwd, named);
  if (first === undefined) return bareWorkspace(cwd);
  const root = dirname(first);
  const configFiles: string[] = [];

  const nameOf = (file: string) => relativeTo(cwd, file);
  const realOf = (file: string) => view.realPath(file) ?? file;

  function read(file: string): Buffer {
    const extender = configFiles.at(-1);
    if (extender === undefined || view.kindOf(file) === "file")
      return readNamed(nameOf(file), () => view.read(file));
    if (readMissing) return readMissing(file);
    throw new Error(`${nameOf(extender)} extends ${quote(nameOf(file))}, and there is no such file`);
  }

  async function load(file: string): Promise<Config> {
    if (configFiles.some((earlier) => realOf(earlier) === realOf(file))) {
      const names = [...configFiles, file].map((one) => quote(nameOf(one)));
      throw new Error(`the configurations extend each other in a cycle: ${names.join(" extends ")}`);
    }
    const source = parseFile(read(file), file);
    configFiles.push(file);
    const own = await parseConfig(source, nameOf(file), catalogue);
    const fromHere = (path: string) => resolve(dirname(file), path);
    const base = own.extends === undefined ? NO_CONFIG : await load(fromHere(own.extends));
    return extended(
      base,
      { ...own, schemas: own.schemas.map((path) => relativeTo(root, fromHere(path))) },
      catalogue,
    );
  }
  return { cwd, root, configFiles, config: await load(first) };
}

export const bareWorkspace = (cwd: string): Workspace => ({
  cwd,
  root: cwd,
  configFiles: [],
  config: NO_CONFIG,
});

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
