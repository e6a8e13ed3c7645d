import { type Change, widestFirst } from "../../compare/change.js";
import { compareFiles } from "../../compare/files.js";
import { parseFile } from "../../base/source/parse.js";

export interface DiffOptions {
  /** What changes call the contract. */
  readonly filename?: string;
}

/**
 * Says how the meaning of a contract changed, as `aclint diff --format json` does. Each side is YAML or
 * JSON text, or the data itself. It throws if the new side is not a valid contract.
 */
export function diffContracts(
  before: string | object,
  after: string | object,
  { filename = "contract.yaml" }: DiffOptions = {},
): { changes: Change[] } {
  const side = (contract: string | object) => {
    const text = typeof contract === "string" ? contract : JSON.stringify(contract, null, 2);
    // JSON is nearly YAML, but the two read `1e3` differently.
    const asJson = parseFile(text, ".json");
    return [{ file: filename, source: asJson.faults.length > 0 ? parseFile(text, ".yaml") : asJson }];
  };
  const { changes, failures } = compareFiles(side(before), side(after));
  if (failures.length > 0) throw new Error(failures.join("\n"));
  return { changes: widestFirst(changes) };
}
