import { contractsWithSources } from "../../check/workspace/tools.js";
import type { Workspace } from "../../check/workspace/workspace.js";
import { relativeTo } from "../../repository/paths.js";
import type { Sides } from "../../repository/sides.js";
import { Finder } from "../../agents/finder.js";
import { locator } from "../../agents/listing.js";
import type { Change } from "../change.js";
import { newSuppressions } from "../suppressions.js";
import { openPlaceChanges } from "./open-places.js";
import { type Inventories, ScopedInventory } from "./scopes.js";
import { toolChanges } from "./tools.js";

export interface ToolComparison {
  readonly changes: readonly Change[];
  /** How many the side with more of them has. */
  readonly tools: number;
  readonly open: number;
}

type BothSides<Value> = Readonly<Record<keyof Inventories, Value>>;

/** A finder for each side. The old side's takes what is unchanged from the new side's. */
export function findersFor({ root, before, after, isUnchanged }: Sides): BothSides<Finder> {
  const finder = new Finder(after, root);
  return { before: new Finder(before, root, { finder, isUnchanged }), after: finder };
}

/** Compares the tools of a whole repository. The contracts of each side say which of them are bound. */
export async function compareTools(
  { root, isUnchanged }: Sides,
  { before: then, after: now }: BothSides<Finder>,
  workspaces: BothSides<Workspace>,
): Promise<ToolComparison> {
  const { cwd } = workspaces.after;
  function inventoryOf(finder: Finder, workspace: Workspace) {
    const everything = finder.search(["."], root);
    return ScopedInventory.of(finder, everything, contractsWithSources(finder, everything.files, workspace));
  }
  const sides = {
    after: await inventoryOf(now, workspaces.after),
    before: await inventoryOf(then, workspaces.before),
  };

  const [locateNow, locateThen] = [locator(now, cwd), locator(then, cwd)];
  const changes = [...toolChanges(sides), ...openPlaceChanges(sides, isUnchanged)].map(
    ({ place, isGone, ...change }): Change => {
      const { file, line } = isGone ? locateThen(place) : locateNow(place);
      return { file, ...change, ...(!isGone && { line }) };
    },
  );
  const most = (what: "tools" | "open") => Math.max(sides.before[what].length, sides.after[what].length);
  return {
    changes: [...changes, ...(await suppressionChanges(sides, isUnchanged, cwd))],
    tools: most("tools"),
    open: most("open"),
  };
}

/** New suppressions beside a contract's tools. One that an edited file had before has only moved. */
async function suppressionChanges(sides: Inventories, isUnchanged: Sides["isUnchanged"], cwd: string) {
  async function commentedFiles({ tools, open, finder }: ScopedInventory) {
    const files = new Set([...tools, ...open].filter(({ scope }) => scope.actions).map(({ file }) => file));
    const sources = await Promise.all(
      [...files]
        .filter((file) => !isUnchanged(file))
        .map(async (file) => ({
          file,
          text: finder.textOf(file),
          comments: await finder.suppressionCommentsIn(file),
        })),
    );
    return sources.filter(({ comments }) => comments.length > 0);
  }
  const old = await commentedFiles(sides.before);
  return (await commentedFiles(sides.after)).flatMap((source) =>
    newSuppressions(relativeTo(cwd, source.file), old, source),
  );
}
