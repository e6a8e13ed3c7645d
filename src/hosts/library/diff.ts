import { type Change, widestFirst } from "../../compare/change.js";
import { compareFiles } from "../../compare/files.js";
import { parseFile } from "../../base/source/parse.js";
import { carrierOf, parseSource, SCRIPT } from "../../carriers/index.js";

export interface DiffOptions {
  /** What changes call the contract. */
  readonly filename?: string;
}

/**
 * Says how the meaning of a contract changed, as `aclint diff --format json` does. Each side is YAML or
 * JSON text, or the data itself. With a `filename` such as `agent.ts`, text is code.
 *
 * @example
 * const { changes } = diffContracts(oldYaml, newYaml);
 * const needsReview = changes.some(({ direction }) => direction !== "narrows");
 * @throws If the new side is not a valid contract.
 */
export function diffContracts(
  before: string | object,
  after: string | object,
  { filename = "contract.yaml" }: DiffOptions = {},
): { changes: Change[] } {
  const side = (contract: string | object) => {
    // Released programs pass YAML under any name, so code must also look like code.
    if (typeof contract === "string" && carrierOf(filename) === SCRIPT) {
      const source = parseSource(contract, filename);
      if (source.documents.length > 0) return [{ file: filename, source }];
    }
    const text = typeof contract === "string" ? contract : JSON.stringify(contract, null, 2);
    // JSON is nearly YAML, but the two read `1e3` differently.
    const asJson = parseFile(text, ".json");
    return [{ file: filename, source: asJson.faults.length > 0 ? parseFile(text, ".yaml") : asJson }];
  };
  const { changes, failures } = compareFiles(side(before), side(after));
  if (failures.length > 0) throw new Error(failures.join("\n"));
  return { changes: widestFirst(changes) };
}
