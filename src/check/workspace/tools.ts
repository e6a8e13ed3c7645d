import { parseFile } from "../../base/source/parse.js";
import { CONTRACT_NAME } from "../../carriers/index.js";
import { read } from "../../contract/read.js";
import { repositoryRoot } from "../../repository/paths.js";
import { WorkingTree } from "../../repository/working-tree.js";
import { ToolFinder } from "../../tools/finder.js";
import { type ToolList, toToolList } from "../../tools/listing.js";

/** Lists the tools in files, folders and globs. With none given, it searches `cwd`. */
export async function listToolsIn(paths: readonly string[], cwd: string): Promise<ToolList> {
  const finder = new ToolFinder(new WorkingTree(), repositoryRoot(cwd) ?? cwd);
  const search = finder.search(paths, cwd);
  const missing = search.unmatched.find(({ exists }) => !exists);
  if (missing) throw new Error(missing.reason);
  const contracts = finder.view
    .list(finder.root)
    .files.filter((file) => CONTRACT_NAME.test(file))
    .flatMap((file) =>
      parseFile(finder.view.read(file), file).documents.map(({ value }) => ({ file, contract: read(value) })),
    );
  return toToolList(await finder.find(search), finder, contracts, cwd);
}
