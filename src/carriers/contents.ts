import { isOtherFormat } from "../contract/other-formats.js";
import type { ScriptSource } from "./index.js";

/**
 * What a file turned out to hold. One that cannot be read may hold anything, so it counts as holding contracts.
 * "calls" is code that only uses a contract from elsewhere.
 */
export type Contents = "contracts" | "calls" | "other-format" | "nothing";

export function contentsOf({ documents, faults, script }: ScriptSource): Contents {
  if (faults.length > 0) return "contracts";
  if (!script) return documents.every(({ value }) => isOtherFormat(value)) ? "other-format" : "contracts";
  return documents.length > 0 ? "contracts" : script.calls.length > 0 ? "calls" : "nothing";
}
