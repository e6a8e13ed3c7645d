import { relativeTo } from "../../repository/paths.js";
import type { Sides } from "../../repository/sides.js";
import { locator } from "../../agents/listing.js";
import { filesOf } from "../../agents/model.js";
import type { Change } from "../change.js";
import type { Extent } from "../files.js";
import { newSuppressions } from "../suppressions.js";
import { AgentComparison } from "./agents.js";
import { codingAgentChanges } from "./coding-agents.js";
import { oneForEachCause } from "./node-change.js";
import { OpenPairs } from "./open-places.js";
import type { Inventories, ScopedInventory } from "./scopes.js";
import { ToolPairs } from "./tools.js";

export interface InventoryComparison {
  readonly extent: Omit<Extent, "hasContracts">;
  /** A new tool's change has the action that binds it. */
  readonly changes: readonly (Change & { readonly action?: string })[];
}

/** Compares the agents of two sides. Files are named from `cwd`. */
export async function compareInventories(
  sides: Inventories,
  isUnchanged: Sides["isUnchanged"],
  cwd: string,
): Promise<InventoryComparison> {
  const [locateNow, locateThen] = [locator(sides.after.finder, cwd), locator(sides.before.finder, cwd)];
  const [tools, open] = [new ToolPairs(sides), new OpenPairs(sides, isUnchanged)];
  const all = [
    ...tools.changes,
    ...new AgentComparison(sides, tools, open).changes(),
    ...open.changes,
    ...codingAgentChanges(sides),
  ];
  const changes = oneForEachCause(all).map(
    ({ place, isGone, direction, kind, subject, message, action, reach }) => {
      const { file, line } = isGone ? locateThen(place) : locateNow(place);
      const via =
        reach &&
        [...reach.via, { ...reach, label: reach.callee }].map((step) => ({
          name: step.label,
          ...locateNow(step),
        }));
      return {
        file,
        direction,
        kind,
        subject,
        message,
        ...(!isGone && { line }),
        ...(action && { action }),
        ...(via && { via }),
      };
    },
  );
  const most = (what: "agents" | "codingAgents" | "tools" | "open") =>
    Math.max(sides.before[what].length, sides.after[what].length);
  return {
    changes: [...changes, ...(await suppressionChanges(sides, isUnchanged, cwd))],
    extent: {
      agents: most("agents") + most("codingAgents"),
      tools: most("tools"),
      open: most("open"),
      isPartial: sides.isPartial,
      unread: open.unread.map((file) => relativeTo(cwd, file)),
    },
  };
}

/** New suppressions beside tools and coding agents, and in the code that they reach. One that an edited file had before has only moved. */
async function suppressionChanges(sides: Inventories, isUnchanged: Sides["isUnchanged"], cwd: string) {
  async function commentedFiles({ tools, open, codingAgents, finder }: ScopedInventory) {
    const files = new Set(
      [...tools, ...codingAgents, ...open.filter(({ scope }) => scope.actions)].flatMap(filesOf),
    );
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
