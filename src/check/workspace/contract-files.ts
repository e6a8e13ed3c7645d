import { contentsOf } from "../../carriers/contents.js";
import { carrierOf, parseSource, SCRIPT } from "../../carriers/index.js";
import { WorkingTree } from "../../repository/working-tree.js";
import { searchPaths, whyNone } from "./discover.js";
import type { Workspace } from "./workspace.js";

/** The files that an enforcer could load, by absolute path. A contract in code is no such file. */
export function findContractFiles(paths: readonly string[], workspace: Workspace) {
  const view = new WorkingTree();
  const isOtherFormat = (file: string) =>
    view.kindOf(file) === "file" && contentsOf(parseSource(view.read(file), file)) === "other-format";
  const searches = searchPaths(paths, workspace, view).map((search) => {
    const { files, isNamed, failures } = search;
    const found = files.filter((file) => carrierOf(file) !== SCRIPT && (isNamed || !isOtherFormat(file)));
    const why = files.length > 0 ? "only YAML and JSON contracts can be tested" : undefined;
    return { files: found, failures: found.length > 0 ? failures : [...failures, whyNone(search, why)] };
  });
  return {
    files: [...new Set(searches.flatMap(({ files }) => files))],
    failures: searches.flatMap(({ failures }) => failures),
  };
}
