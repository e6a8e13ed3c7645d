import { groupByKeys } from "../../base/group.js";
import { quote } from "../../base/text/escape.js";
import { describeEffect, mostHarmful } from "../../agents/effect.js";
import type { Place, Tool } from "../../agents/model.js";
import { pairUp } from "../pairing.js";
import { named } from "../wording.js";
import { type Inventories, pairInScopes, type Scope, type Scoped } from "./scopes.js";
import { termsChanged } from "./terms.js";
import { changeIn, type ToolChange } from "./tool-change.js";

/** Stands for the agent of a tool that is only seen defined. */
const NO_AGENT = "";

/** One tool in the hands of one agent. */
interface Grant {
  readonly tool: Tool;
  readonly agent: string;
  /** Where the agent is given its list, if it has one. */
  readonly at?: Place;
}

/** The tools of one name in one scope. The first stands for them all. */
interface Namesakes extends Scoped<Tool> {
  readonly byAgent: ReadonlyMap<string, readonly Grant[]>;
}

interface Pair {
  readonly was: Namesakes;
  readonly now: Namesakes;
}

/** Which tools came and went, and what changed in those that stayed. */
export function toolChanges(sides: Inventories): ToolChange[] {
  const [old, current] = [namesakesIn(sides.before.tools), namesakesIn(sides.after.tools)];
  const { partners, unpaired } = pairInScopes(sides, [old, current], ({ name }) => name);
  const added = current
    .filter((tool) => !partners.has(tool))
    .map((tool) => changeIn("widens", tool, `is new: ${described(tool, tool.scope)}`));
  const removed = [...unpaired].map((tool) => ({ ...changeIn("narrows", tool, "is removed"), isGone: true }));
  const pairs = Array.from(partners, ([now, was]) => ({ was, now }));
  const oldAgents = new Set(
    sides.before.tools.flatMap(({ agents }) =>
      agents.flatMap(({ name, at }) => (at ? idOf(name, at.file) : [])),
    ),
  );
  const kept = [...groupByKeys(pairs, ({ now }) => [now.scope.id]).values()].flatMap((inScope) => {
    const formerNames = renamedAgents(inScope);
    return inScope.flatMap((pair) => changesIn(pair, formerNames, oldAgents));
  });
  return [...added, ...kept, ...removed];
}

function namesakesIn(tools: readonly Scoped<Tool>[]): Namesakes[] {
  return [...groupByKeys(tools, ({ scope, name }) => [`${scope.id}\0${name}`]).values()].map((all) => {
    const given = all.flatMap((tool) => tool.agents.map(({ name, at }) => ({ tool, agent: name, at })));
    const grants = given.length > 0 ? given : all.map((tool) => ({ tool, agent: NO_AGENT }));
    return { ...mostHarmful(all), byAgent: groupByKeys<Grant>(grants, ({ agent }) => [agent]) };
  });
}

/**
 * The former name of each agent that seems renamed. One that comes with just the tools of one that went takes
 * its place, even if several do. So does the last that came, if only one that went is left.
 */
function renamedAgents(pairs: readonly Pair[]): ReadonlyMap<string, string> {
  const toolsBy = (side: keyof Pair) => groupByKeys(pairs, (pair) => pair[side].byAgent.keys());
  const [before, after] = [toolsBy("was"), toolsBy("now")];
  const onlyIn = (one: typeof before, other: typeof before) =>
    [...one.keys()].filter((agent) => agent !== NO_AGENT && !other.has(agent));
  const [gone, come] = [onlyIn(before, after), onlyIn(after, before)];
  const toolsOf = (agent: string) =>
    JSON.stringify((before.get(agent) ?? after.get(agent))?.map(({ now }) => now.name));
  const { partners, unpaired } = pairUp(gone, come, [toolsOf]);
  const goneByTools = new Map(gone.map((agent) => [toolsOf(agent), agent]));
  for (const agent of come) {
    const whole = goneByTools.get(toolsOf(agent));
    if (whole !== undefined && !partners.has(agent)) partners.set(agent, whole);
  }
  const [[was], left] = [unpaired, come.filter((agent) => !partners.has(agent))];
  if (was !== undefined && unpaired.size === 1 && left.length === 1) partners.set(String(left[0]), was);
  return partners;
}

function changesIn(
  { was, now }: Pair,
  formerNames: ReadonlyMap<string, string>,
  oldAgents: ReadonlySet<string>,
): ToolChange[] {
  const changes: ToolChange[] = [];
  const lost = new Set(was.byAgent.keys());
  for (const [agent, after] of now.byAgent) {
    const former = formerNames.get(agent) ?? agent;
    const before = was.byAgent.get(former);
    lost.delete(former);
    if (agent === NO_AGENT)
      changes.push(...termsChanged(toolsIn([...was.byAgent.values()].flat()), toolsIn(after)));
    else if (before) changes.push(...changesAmongNamesakes(before, after, now.scope, oldAgents));
    else {
      const tool = mostHarmful(toolsIn(after));
      changes.push(
        changeIn("widens", tool, `is now given to ${quote(agent)}: ${described(tool, now.scope)}`),
      );
    }
  }
  lost.delete(NO_AGENT);
  for (const agent of lost) changes.push(changeIn("narrows", now, `is no longer given to ${quote(agent)}`));
  // A tool that several agents share changes for each of them alike.
  return [...new Map(changes.map((one) => [one.message, one])).values()];
}

/**
 * Agents often share a name, as two routes called `POST` do, and then only their files tell them apart. A tool
 * that is in a new file has only moved, unless it is in more files than before, or that agent was there without it.
 */
function changesAmongNamesakes(
  before: readonly Grant[],
  after: readonly Grant[],
  scope: Scope,
  oldAgents: ReadonlySet<string>,
): ToolChange[] {
  const byFile = (grants: readonly Grant[]) => groupByKeys(grants, ({ tool, at }) => [(at ?? tool).file]);
  const [was, now] = [byFile(before), byFile(after)];
  const left = [...was].flatMap(([file, grants]) => (now.has(file) ? [] : grants));
  const changes = [...now].flatMap(([file, grants]) => {
    const [{ tool, agent, at }] = grants as [Grant];
    const isGivenToNewAgent =
      !was.has(file) && (now.size > was.size || (at && oldAgents.has(idOf(agent, file))));
    if (!isGivenToNewAgent)
      return termsChanged(toolsIn(was.get(file) ?? (left.length > 0 ? left : before)), toolsIn(grants));
    return at
      ? {
          ...changeIn(
            "widens",
            tool,
            `is now given to another agent called ${quote(agent)}: ${described(tool, scope)}`,
          ),
          place: at,
        }
      : changeIn("unclear", tool, `is now offered to ${quote(agent)} in one more place`);
  });
  const [first] = after;
  return first?.at && now.size < was.size
    ? [
        ...changes,
        changeIn("narrows", first.tool, `is now given to fewer agents called ${quote(first.agent)}`),
      ]
    : changes;
}

const idOf = (agent: string, file: string) => `${agent}\0${file}`;

const toolsIn = (grants: readonly Grant[]) => grants.map(({ tool }) => tool);

const described = (tool: Tool, scope: Scope) => `${describeEffect(tool)}, and ${bindingOf(tool.name, scope)}`;

function bindingOf(tool: string, { actions }: Scope): string {
  const action = actions?.get(tool);
  if (action === undefined) return "no contract binds it to an action";
  return action === false ? "its contract refuses it" : `the action ${named(action)} binds it`;
}
