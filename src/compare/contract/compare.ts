import type { Contract } from "../../contract/model.js";
import { compareActions } from "./actions.js";
import type { Difference } from "../change.js";
import { compareIdleApprovals } from "./idle-approvals.js";
import { compareIgnoredKeys } from "./ignored-keys.js";
import { compareConstraints, compareCountOwner, compareGuardrails } from "./limits.js";
import { compareLifecycle, compareOversight, compareSecurity } from "./posture.js";
import { compareResources } from "./resources.js";
import { compareTables } from "./table.js";

const COMPARISONS = [
  compareActions,
  compareTables,
  compareIdleApprovals,
  compareConstraints,
  compareGuardrails,
  compareCountOwner,
  compareLifecycle,
  compareResources,
  compareOversight,
  compareSecurity,
  compareIgnoredKeys,
];

/** How the meaning of a contract changed. */
export function compare(before: Contract, after: Contract): Difference[] {
  return COMPARISONS.flatMap((comparison) => [...comparison(before, after)]);
}
