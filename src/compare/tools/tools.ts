import { isDeepStrictEqual } from "node:util";
import { isMap } from "../../base/data.js";
import { groupByKeys } from "../../base/group.js";
import { quote } from "../../base/text/escape.js";
import { listed } from "../../base/text/phrases.js";
import { describeEffect, harmOf, mostHarmful } from "../../tools/effect.js";
import type { Tool } from "../../tools/model.js";
import { type Direction, rising } from "../change.js";
import { pairUp } from "../pairing.js";
import { named } from "../wording.js";
import { type Inventories, pairInScopes, type Scope, type Scoped } from "./scopes.js";
import type { ToolChange } from "./tool-change.js";

/** Stands for the agent of a tool that is only seen defined. */
const NO_AGENT = "";

/** The parts of a definition that a change of effect already speaks for. */
const STATES_EFFECT = ["annotations", "resource", "operation"];

/** The tools of one name in one scope. The first stands for them all. */
interface Namesakes extends Scoped<Tool> {
  readonly byAgent: ReadonlyMap<string, readonly Tool[]>;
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
    .map((tool) =>
      change("widens", tool, `is new: ${describeEffect(tool)}, and ${bindingOf(tool.name, tool.scope)}`),
    );
  const removed = [...unpaired].map((tool) => ({ ...change("narrows", tool, "is removed"), isGone: true }));
  const pairs = Array.from(partners, ([now, was]) => ({ was, now }));
  const kept = [...groupByKeys(pairs, ({ now }) => [now.scope.id]).values()].flatMap((inScope) => {
    const formerNames = renamedAgents(inScope);
    return inScope.flatMap((pair) => changesIn(pair, formerNames));
  });
  return [...added, ...kept, ...removed];
}

function namesakesIn(tools: readonly Scoped<Tool>[]): Namesakes[] {
  return [...groupByKeys(tools, ({ scope, name }) => [`${scope.id}\0${name}`]).values()].map((all) => {
    const given = groupByKeys(all, ({ agents }) => agents);
    return { ...mostHarmful(all), byAgent: given.size > 0 ? given : new Map([[NO_AGENT, all]]) };
  });
}

/** If one agent went and another came with the same tools, or they are the only two left, treat it as a rename. */
function renamedAgents(pairs: readonly Pair[]): ReadonlyMap<string, string> {
  const toolsBy = (side: keyof Pair) => groupByKeys(pairs, (pair) => pair[side].byAgent.keys());
  const [before, after] = [toolsBy("was"), toolsBy("now")];
  const onlyIn = (one: typeof before, other: typeof before) =>
    [...one.keys()].filter((agent) => agent !== NO_AGENT && !other.has(agent));
  const [gone, come] = [onlyIn(before, after), onlyIn(after, before)];
  const toolsOf = (agent: string) => (before.get(agent) ?? after.get(agent))?.map(({ now }) => now.name);
  const { partners, unpaired } = pairUp(gone, come, [(agent) => JSON.stringify(toolsOf(agent))]);
  const [[was], left] = [unpaired, come.filter((agent) => !partners.has(agent))];
  if (was !== undefined && unpaired.size === 1 && left.length === 1) partners.set(String(left[0]), was);
  return partners;
}

function changesIn({ was, now }: Pair, formerNames: ReadonlyMap<string, string>): ToolChange[] {
  const changes: ToolChange[] = [];
  const lost = new Set(was.byAgent.keys());
  for (const [agent, tools] of now.byAgent) {
    const former = formerNames.get(agent) ?? agent;
    const before = agent === NO_AGENT ? [...was.byAgent.values()].flat() : was.byAgent.get(former);
    lost.delete(former);
    const tool = mostHarmful(tools);
    const given = `is now given to ${quote(agent)}: ${describeEffect(tool)}, and ${bindingOf(now.name, now.scope)}`;
    changes.push(...(before ? termsChanged(before, tools) : [change("widens", tool, given)]));
  }
  lost.delete(NO_AGENT);
  for (const agent of lost) changes.push(change("narrows", now, `is no longer given to ${quote(agent)}`));
  // A tool that several agents share changes for each of them alike.
  return [...new Map(changes.map((one) => [one.message, one])).values()];
}

/** How freely a call runs: always held, held when code says so, or never held. */
const freedomOf = ({ approval, approvalIsConditional }: Tool) =>
  approval === undefined ? 2 : approvalIsConditional ? 1 : 0;

/** With no hint a tool may do anything, which is also MCP's default. */
const statedHarmOf = ({ stated, effect }: Tool) => harmOf(stated ? effect : "destructive");

function termsChanged(before: readonly Tool[], after: readonly Tool[]): ToolChange[] {
  /** The worst on each side by some measure, if they differ. */
  function compared(measure: (tool: Tool) => number, say: (was: Tool, now: Tool) => string): ToolChange[] {
    const worst = (tools: readonly Tool[]) => tools.reduce((a, b) => (measure(b) > measure(a) ? b : a));
    const [was, now] = [worst(before), worst(after)];
    return measure(was) === measure(now)
      ? []
      : [change(rising(measure(was), measure(now)), now, say(was, now))];
  }
  const approval = compared(freedomOf, (was, now) => {
    if (now.approval === undefined)
      return `was held by ${String(was.approval)}, and now runs without approval`;
    return `is now held by ${now.approval}${now.approvalIsConditional ? " only when a condition says so" : ""}`;
  });
  const effect = compared(
    statedHarmOf,
    (was, now) => `${statedEffectOf("was", was)}, and ${statedEffectOf("is now", now)}`,
  );
  return [...approval, ...effect, ...redefinitions(before, after, effect.length > 0 ? STATES_EFFECT : [])];
}

function redefinitions(
  before: readonly Tool[],
  after: readonly Tool[],
  reported: readonly string[],
): ToolChange[] {
  const known = before.map(({ definition }) => definition).filter(isMap);
  const [was] = known;
  return after.flatMap((tool) => {
    const now = tool.definition;
    if (!was || !isMap(now) || known.some((one) => isDeepStrictEqual(one, now))) return [];
    const keys = Object.keys({ ...was, ...now }).filter(
      (key) => !reported.includes(key) && !isDeepStrictEqual(was[key], now[key]),
    );
    return keys.length > 0
      ? change("unclear", tool, `has a changed definition: its ${listed(keys.map(named), "and")}`)
      : [];
  });
}

function change(direction: Direction, tool: Tool, predicate: string): ToolChange {
  const message = `the tool ${quote(tool.name)} ${predicate}`;
  return { direction, kind: "tool", subject: tool.name, message, place: tool };
}

function statedEffectOf(verb: "was" | "is now", tool: Tool): string {
  if (!tool.stated) return `${verb} without a hint that limits it`;
  const effect = {
    read: "a read",
    write: "a write",
    destructive: "destructive",
    unknown: "of unknown effect",
  };
  return `${verb} ${effect[tool.effect]} (${tool.evidence ?? "as stated"})`;
}

function bindingOf(tool: string, { actions }: Scope): string {
  const action = actions?.get(tool);
  if (action === undefined) return "no contract binds it to an action";
  return action === false ? "its contract refuses it" : `the action ${named(action)} binds it`;
}
