import type { Contract } from "../../contract/model.js";
import { compareActions } from "./actions.js";
import type { Difference } from "../change.js";
import { compareUnusedApprovals } from "./unused-approvals.js";
import { compareIgnoredKeys } from "./ignored-keys.js";
import { compareConstraints } from "./constraints.js";
import { compareAgentName, compareGuardrails } from "./guardrails.js";
import { compareLifecycle, compareProvisional, compareState } from "./lifecycle.js";
import { compareObservability } from "./observability.js";
import { compareRisk } from "./risk.js";
import { compareSecurity } from "./security.js";
import { compareResources } from "./resources.js";
import { compareTables } from "./table.js";

const COMPARISONS = [
  compareActions,
  compareTables,
  compareUnusedApprovals,
  compareConstraints,
  compareGuardrails,
  compareAgentName,
  compareLifecycle,
  compareResources,
  compareProvisional,
  compareRisk,
  compareObservability,
  compareState,
  compareSecurity,
  compareIgnoredKeys,
];

/** How the meaning of a contract changed. */
export function compare(before: Contract, after: Contract): Difference[] {
  return COMPARISONS.flatMap((comparison) => [...comparison(before, after)]);
}
