import { dirname } from "node:path";
import type { Contract } from "../contract/model.js";
import type { ToolFinder } from "./finder.js";
import type { Search } from "./search.js";

/** A contract, and the absolute path of its file, from whose folder its `sources` start. */
export interface PlacedContract {
  readonly file: string;
  readonly contract: Pick<Contract, "name" | "table">;
}

export const hasSources = ({ contract }: PlacedContract) => contract.table.sources.length > 0;

export function searchSources(finder: ToolFinder, { file, contract }: PlacedContract): Search {
  const paths = contract.table.sources.map(({ value }) => value);
  return finder.search(paths, dirname(file));
}

/** By each tool's name: its action, or `false` if it is refused. */
export function actionsOf({ contract }: PlacedContract): Map<string, string | false> {
  return new Map(contract.table.bindings.map(({ tool, action }) => [tool, action?.value ?? false]));
}
