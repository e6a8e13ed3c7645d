import type { Sides } from "../../repository/sides.js";
import { ToolFinder } from "../../tools/finder.js";
import { locator } from "../../tools/listing.js";
import type { PlacedContract } from "../../tools/sources.js";
import type { Change } from "../change.js";
import { openPlaceChanges } from "./open-places.js";
import { ScopedInventory } from "./scopes.js";
import { toolChanges } from "./tools.js";

export interface ToolComparison {
  readonly changes: readonly Change[];
  /** How many the side with more of them has. */
  readonly tools: number;
  readonly open: number;
}

/** Compares the tools of a whole repository. The contracts of each side say which of them are bound. */
export async function compareTools(
  { root, before, after, isUnchanged }: Sides,
  contracts: { readonly before: readonly PlacedContract[]; readonly after: readonly PlacedContract[] },
  cwd: string,
): Promise<ToolComparison> {
  const now = new ToolFinder(after, root);
  const then = new ToolFinder(before, root, { finder: now, isUnchanged });
  const sides = {
    after: await ScopedInventory.of(now, contracts.after),
    before: await ScopedInventory.of(then, contracts.before),
  };
  const [locateNow, locateThen] = [locator(now, cwd), locator(then, cwd)];
  const changes = [...toolChanges(sides), ...openPlaceChanges(sides, isUnchanged)].map(
    ({ place, isGone, ...change }): Change => {
      const { file, line } = isGone ? locateThen(place) : locateNow(place);
      return { file, ...change, ...(!isGone && { line }) };
    },
  );
  const most = (what: "tools" | "open") => Math.max(sides.before[what].length, sides.after[what].length);
  return { changes, tools: most("tools"), open: most("open") };
}
