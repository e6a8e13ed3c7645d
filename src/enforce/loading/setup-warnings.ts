import { quote } from "../../base/text/escape.js";
import { unusedApprovals } from "../../contract/coverage.js";
import { misspeltKeys } from "../../contract/ignored-keys.js";
import type { Contract } from "../../contract/model.js";
import type { Warning } from "../warnings.js";

/** The parts of a contract that look like a control and are not one. */
export function* setupWarnings(contract: Contract): Generator<Warning> {
  for (const { message, help } of misspeltKeys(contract)) {
    yield { code: "MISSPELLED_KEY", severity: "high", message: help ? `${message}; ${help}` : message };
  }
  for (const { action } of unusedApprovals(contract)) {
    const message = `the approval ${quote(action)} covers no declared action, so it holds nothing`;
    yield { code: "APPROVAL_COVERS_NOTHING", severity: "medium", message };
  }
}
