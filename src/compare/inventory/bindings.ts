import { normalise } from "../../contract/names.js";
import type { Change } from "../change.js";
import type { InventoryComparison } from "./compare.js";

/** Tells a new tool, its row in a contract's table and the declaration of its action as one change. */
export function withBindings(ofContracts: readonly Change[], ofInventory: InventoryComparison["changes"]) {
  const widenings = ofContracts.filter(({ direction }) => direction === "widens");
  const told = new Set<Change>();
  const ofNodes = ofInventory.map(({ action, ...change }): Change => {
    if (action === undefined) return change;
    const binding = widenings.find(({ kind, subject }) => kind === "binding" && subject === change.subject);
    if (!binding) return change;
    const declarations = widenings.filter(
      ({ kind, subject, file }) =>
        (kind === "side_effect" || kind === "permission") &&
        file === binding.file &&
        subject === normalise(action),
    );
    for (const one of [binding, ...declarations]) told.add(one);
    // A side effect says more than a permission of the same name.
    const sorted = declarations.toSorted(
      (a, b) => Number(b.kind === "side_effect") - Number(a.kind === "side_effect"),
    );
    const witness = sorted[0]?.witness;
    return {
      ...change,
      message: [change, ...sorted].map(({ message }) => message).join("; "),
      ...(witness && { witness }),
    };
  });
  return { ofContracts: ofContracts.filter((change) => !told.has(change)), ofNodes };
}
