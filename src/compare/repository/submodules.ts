import { resolve } from "node:path";
import picomatch from "picomatch";
import { searchPaths } from "../../check/workspace/discover.js";
import { isWithin } from "../../repository/paths.js";
import type { Sides } from "../../repository/sides.js";
import type { Change } from "../change.js";
import type { Side } from "./side.js";

/**
 * Git has a submodule's commit and not its files, so a move is all that can be told. Whether it is checked out,
 * or ignored, makes no difference. `contracts` are those that were compared: a link may lead one into a submodule.
 */
export function submoduleChanges(
  paths: readonly string[],
  contracts: readonly string[],
  sides: Sides,
  after: Side,
) {
  const { view, workspace } = after;
  const starts = paths.map((path) => {
    const whole = resolve(workspace.cwd, path);
    return view.kindOf(whole) ? whole : resolve(workspace.cwd, picomatch.scan(path, { unescape: true }).base);
  });
  const listings = starts.map((start) => view.list(start));
  const reached = [...starts, ...listings.flatMap(({ linkedFolders }) => linkedFolders)].map(
    (folder) => view.realPath(folder) ?? folder,
  );
  const isInScope = (folder: string) =>
    reached.some((one) => isWithin(one, folder) || isWithin(folder, one)) ||
    contracts.some((file) => isWithin(folder, view.realPath(file) ?? file));

  const holding = [...new Set(listings.flatMap(({ repositories }) => repositories))].filter((folder) =>
    searchPaths([folder], workspace, view).some(({ files }) =>
      files.some((file) => after.holdsContracts(file)),
    ),
  );
  const unclear = (folder: string, message: string): Change => {
    const file = after.nameOf(folder) || ".";
    return { file, direction: "unclear", kind: "submodule", subject: file, message };
  };
  const changes = [
    ...sides.submodules
      .filter(({ path, change }) => change && isInScope(path))
      .map(({ path, change = "" }) =>
        unclear(path, `this submodule ${change}, and what it holds is not compared`),
      ),
    ...holding
      .filter((folder) => !sides.submodules.some(({ path }) => path === folder))
      .map((folder) => unclear(folder, "this is another repository, and its contracts are not compared")),
  ];
  return { changes, mayHoldContracts: changes.length > 0 || holding.length > 0 };
}
