/** Which tools came, went or were renamed. */
import { groupByKeys } from "../../base/group.js";
import { describeEffect, harmOf, mostHarmful } from "../../agents/effect.js";
import type { Tool } from "../../agents/model.js";
import { keyOfTerm } from "../../agents/terms.js";
import { pairUp } from "../pairing.js";
import { named } from "../wording.js";
import { changeIn, type NodeChange, theTool } from "./node-change.js";
import { idOf, type Inventories, pairInScopes, type Scope, type Scoped } from "./scopes.js";

/** The tools of one name in one scope. The most harmful stands for them all. */
export interface Namesakes extends Scoped<Tool> {
  readonly all: readonly Tool[];
}

export class ToolPairs {
  /** Each new side's tools, and the old side's that they were. */
  readonly partners: ReadonlyMap<Namesakes, Namesakes>;
  readonly changes: readonly NodeChange[];
  readonly #current: ReadonlyMap<string, Namesakes[]>;
  readonly #newNames = new Map<string, string>();
  readonly #removed: ReadonlySet<string>;

  constructor(sides: Inventories) {
    const [old, current] = [namesakesIn(sides.before.tools), namesakesIn(sides.after.tools)];
    const { partners, unpaired } = pairInScopes(sides, [old, current], ({ name }) => name);
    const renamed = pairUp(
      [...unpaired],
      current.filter((tool) => !partners.has(tool)),
      [identityOf],
    ).partners;
    const stillNamed = sides.after.namesInUse(Array.from(renamed.values(), ({ name }) => name));
    for (const [now, was] of renamed) {
      // A deny list or a table that has the old name no longer covers the tool.
      if (stillNamed.has(was.name) || harmOf(now.effect) > harmOf(was.effect)) continue;
      partners.set(now, was);
      unpaired.delete(was);
      for (const tool of was.all) this.#newNames.set(idOf(tool), now.name);
    }
    this.partners = partners;
    this.#current = groupByKeys(current, ({ all }) => all.map(idOf));
    this.#removed = new Set([...unpaired].flatMap(({ all }) => all.map(idOf)));
    const added = (tool: Namesakes) =>
      changeIn("widens", theTool(tool), `is new: ${described(tool, tool.scope)}`, {
        harm: harmOf(tool.effect),
        action: tool.scope.actions?.get(tool.name) || undefined,
      });
    this.changes = [
      ...current.filter((tool) => !partners.has(tool)).map(added),
      ...[...unpaired].map((tool) => changeIn("narrows", theTool(tool), "is removed", { isGone: true })),
    ];
  }

  /** What a tool of the old side is called now. */
  newNameOf = (was: Tool) => this.#newNames.get(idOf(was)) ?? was.name;

  isRemoved = (was: Tool) => this.#removed.has(idOf(was));

  isNew = (now: Tool) => this.#current.get(idOf(now))?.every((tools) => !this.partners.has(tools)) ?? false;

  /** `it looks destructive ("shell"), and no contract binds it to an action`. */
  describe = (now: Tool) => described(now, this.#current.get(idOf(now))?.[0]?.scope);
}

function namesakesIn(tools: readonly Scoped<Tool>[]): Namesakes[] {
  const groups = groupByKeys(tools, ({ scope, name }) => [`${scope.id}\0${name}`]);
  return Array.from(groups.values(), (all) => ({ ...mostHarmful(all), all }));
}

/** Its code and the names of its parameters. A tool whose code is not in view cannot be told from a new one. */
function identityOf({ scope, all }: Namesakes): string | undefined {
  const parts = all.map(
    ({ code, parameters }) => code && keyOfTerm([code, [...(parameters?.keys() ?? [])].sort()]),
  );
  return parts.every(Boolean) ? JSON.stringify([scope.id, parts.sort()]) : undefined;
}

function described(tool: Tool, scope: Scope | undefined): string {
  const action = scope?.actions?.get(tool.name);
  const binding =
    action === undefined
      ? "no contract binds it to an action"
      : action === false
        ? "its contract refuses it"
        : `the action ${named(action)} binds it`;
  return `${describeEffect(tool)}, and ${binding}`;
}
