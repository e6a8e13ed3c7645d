import { dirname, resolve } from "node:path";
import type { Node } from "../../base/source/node.js";
import { parseFile } from "../../base/source/parse.js";
import type { ContractPath } from "../../carriers/javascript/enforcer-calls.js";
import { ancestry } from "../../repository/paths.js";
import type { RepositoryView } from "../../repository/view.js";

/** What `ContractEnforcer.load(path)` in a script may name. A relative path depends on where the program is started. */
export function filesLoadedBy(script: string, cwd: string, { path, from }: ContractPath): string[] {
  const here = dirname(resolve(cwd, script));
  const folders = from === "script" ? [here] : [cwd, ...ancestry(here)];
  return [...new Set(folders.map((folder) => resolve(folder, path)))];
}

/** The contracts in those files. Nothing is cached, so that an editor shows an edit to one at once. */
export function contractsLoadedBy(script: string, cwd: string, view: RepositoryView) {
  function rootOf(file: string): Node | undefined {
    try {
      const { documents } = parseFile(view.read(file), file);
      return documents.length === 1 ? documents[0] : undefined;
    } catch {
      return undefined;
    }
  }
  return (path: ContractPath) =>
    filesLoadedBy(script, cwd, path)
      .filter((file) => view.kindOf(file))
      .map(rootOf);
}
