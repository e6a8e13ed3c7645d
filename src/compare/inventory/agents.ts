/** What changed in each agent: its options, and what it is given. */
import { someOf } from "../../base/text/phrases.js";
import { groupByKeys } from "../../base/group.js";
import { quote } from "../../base/text/escape.js";
import { harmOf, mostHarmful } from "../../agents/effect.js";
import { isLimit, isPlainClass, isSafeguard, plainKey } from "../../agents/harmless.js";
import { type Agent, type Grant, isGiven, type Node, type OpenPlace, type Tool } from "../../agents/model.js";
import { choicesOf, missingFrom } from "../../agents/terms.js";
import { pairAgents } from "./agent-pairs.js";
import { grantChanges } from "./grants.js";
import { approvalChanges, guardChanges, keptToolChanges, STATES_APPROVAL } from "./kept-tools.js";
import { changeIn, type NodeChange, theAgent, thePlace, theTool } from "./node-change.js";
import type { OpenPairs } from "./open-places.js";
import { optionChanges } from "./options.js";
import { idOf, type Inventories } from "./scopes.js";
import type { ToolPairs } from "./tools.js";

const targetsOf = <Target extends Node>(grants: readonly Grant<Target>[]) => grants.map(({ to }) => to);

export class AgentComparison {
  readonly #sides: Inventories;
  readonly #tools: ToolPairs;
  readonly #open: OpenPairs;
  /** By the id of the new side's agent. */
  readonly #partners: ReadonlyMap<string, Agent>;
  /** The new side's tools that some agent's comparison has spoken for. */
  readonly #compared = new Set<string>();

  constructor(sides: Inventories, tools: ToolPairs, open: OpenPairs) {
    this.#sides = sides;
    this.#tools = tools;
    this.#open = open;
    this.#partners = new Map(
      Array.from(pairAgents(sides, tools.newNameOf), ([now, was]) => [idOf(now), was]),
    );
  }

  changes(): NodeChange[] {
    const kept = new Set(this.#partners.values());
    const ofAgents = this.#sides.after.agents.flatMap((now) =>
      this.#agentChanges(this.#partners.get(idOf(now)), now),
    );
    const removed = this.#sides.before.agents
      .filter((was) => !kept.has(was))
      .flatMap((was) => this.#removal(was));
    const oldByScope = groupByKeys(this.#sides.before.tools, ({ scope }) => [scope.id]);
    const ofLooseTools = [...this.#tools.partners].flatMap(([now, was]) => {
      const loose = now.all.filter((tool) => !this.#compared.has(idOf(tool)));
      const guardOf = (tools: readonly Tool[]) =>
        tools.every(({ guard }) => guard) ? tools[0]?.guard : undefined;
      return loose.length > 0
        ? [
            ...keptToolChanges(was.all, loose, oldByScope.get(was.scope.id) ?? []),
            ...guardChanges(theTool(now), guardOf(was.all), guardOf(loose)),
          ]
        : [];
    });
    return [...ofAgents, ...ofLooseTools, ...removed];
  }

  /** A node with no tools may be there only to hold or check those of others. */
  #removal(was: Agent): NodeChange[] {
    const safeguards =
      was.tools.length + was.open.length === 0 ? [...(was.options?.keys() ?? [])].filter(isSafeguard) : [];
    if (safeguards.length > 0)
      return [
        changeIn("unclear", theAgent(was), `is removed, and with it ${someOf(safeguards)}`, { isGone: true }),
      ];
    return was.tools.some(({ to }) => !this.#tools.isRemoved(to))
      ? [changeIn("narrows", theAgent(was), "is removed", { isGone: true })]
      : [];
  }

  #agentChanges(was: Agent | undefined, now: Agent): NodeChange[] {
    const given = [
      ...this.#toolChanges(was, now),
      ...this.#openChanges(was, now),
      ...this.#handoffChanges(was, now),
    ];
    if (was) {
      const isTold = (name: string) =>
        (name === "handoffs" && this.#areHandoffsOnlyFound(was, now)) ||
        now.open.some(
          ({ to }) =>
            to.option !== undefined && plainKey(to.option) === plainKey(name) && this.#open.isNew(to),
        );
      return [...given, ...optionChanges(theAgent(now), was.options, now.options, isTold)];
    }
    // A new agent that is given anything is told by what it is given.
    if (now.tools.some(isGiven) || now.open.length + now.handoffs.length > 0) return given;
    const names = [...(now.options ?? [])].flatMap(([name, { value }]) =>
      isLimit(name) || isPlainClass(name, value) ? [] : name,
    );
    return names.length > 0
      ? [changeIn("unclear", theAgent(now), `is new, and has no tools but the options ${someOf(names)}`)]
      : [];
  }

  /** The option `handoffs` holds the targets that were not found. One that is now defined is told as a new handoff. */
  #areHandoffsOnlyFound(was: Agent, now: Agent): boolean {
    const unknownOf = ({ options }: Agent) => {
      const option = options?.get("handoffs");
      return option ? choicesOf(option.value) : [];
    };
    const [old, current] = [unknownOf(was), unknownOf(now)];
    const found = now.handoffs.filter(({ to }) => !this.#partners.has(idOf(to)));
    return missingFrom(old, current).length === 0 && missingFrom(current, old).length <= found.length;
  }

  #toolChanges(was: Agent | undefined, now: Agent): NodeChange[] {
    const old = groupByKeys(was?.tools.filter(isGiven) ?? [], ({ to }) => [this.#tools.newNameOf(to)]);
    const current = groupByKeys(now.tools.filter(isGiven), ({ to }) => [to.name]);
    const siblings = targetsOf([...old.values()].flat());
    const relation = `given to ${was ? "" : "the new agent "}${quote(now.name)}`;
    const changes = [...current].flatMap(([name, after]) => {
      const [before, tools] = [old.get(name), targetsOf(after)];
      const tool = mostHarmful(tools);
      for (const one of tools) this.#compared.add(idOf(one));
      if (this.#tools.isNew(tool)) return [];
      if (!before) {
        const more = { harm: harmOf(tool.effect), ...(!was && { place: now, cause: `${idOf(now)} is new` }) };
        return changeIn("widens", theTool(tool), `is now ${relation}: ${this.#tools.describe(tool)}`, more);
      }
      const isApprovalTold = approvalChanges(targetsOf(before), tools).length > 0;
      return [
        ...keptToolChanges(targetsOf(before), tools, siblings),
        ...grantChanges(
          theTool(tool),
          relation,
          before,
          after,
          (option) => isApprovalTold && STATES_APPROVAL.test(option),
        ),
      ];
    });
    const lost = [...old].flatMap(([name, [grant]]) =>
      !grant || current.has(name) || this.#tools.isRemoved(grant.to) ? [] : grant.to,
    );
    return [
      ...changes,
      ...lost.map((tool) =>
        changeIn("narrows", { ...theTool(tool), place: now }, `is no longer ${relation}`),
      ),
    ];
  }

  #openChanges(was: Agent | undefined, now: Agent): NodeChange[] {
    const old = was?.open.filter(isGiven) ?? [];
    const relation = `given to ${quote(now.name)}`;
    const matches = (before: OpenPlace, after: OpenPlace) => this.#open.isSamePlace(before, after);
    const changes = now.open.filter(isGiven).flatMap((grant) => {
      const before = old.filter(({ to }) => matches(to, grant.to));
      if (this.#open.isNew(grant.to) || this.#open.isPassedOver(grant.to)) return [];
      if (before.length > 0) {
        const after = now.open.filter(({ to }) => before.some((one) => matches(one.to, to)));
        return grantChanges(thePlace(grant.to), relation, before, after);
      }
      return changeIn(grant.to.server ? "widens" : "unclear", thePlace(grant.to), `is now ${relation}`, {
        place: now,
      });
    });
    const lost = old.filter(
      ({ to }) =>
        to.server &&
        !this.#open.isRemoved(to) &&
        !this.#open.isPassedOver(to) &&
        !now.open.some((grant) => matches(to, grant.to)),
    );
    return [
      ...changes,
      ...lost.map(({ to }) => changeIn("narrows", thePlace(to), `is no longer ${relation}`, { place: now })),
    ];
  }

  #handoffChanges(was: Agent | undefined, now: Agent): NodeChange[] {
    const old = groupByKeys(was?.handoffs ?? [], ({ to }) => [idOf(to)]);
    const formerIdOf = (target: Agent) => idOf(this.#partners.get(idOf(target)) ?? { ...target, file: "" });
    const current = groupByKeys(now.handoffs, ({ to }) => [formerIdOf(to)]);
    const changes = [...current].flatMap(([id, after]) => {
      const [before, [{ to }]] = [old.get(id), after as [Grant<Agent>]];
      if (before) return grantChanges(theAgent(to), `reached from ${quote(now.name)}`, before, after);
      // In n8n a sub-agent is a tool as well, and is told as one.
      if (now.tools.some((tool) => tool.to.file === to.file && tool.to.span.start === to.span.start))
        return [];
      const tools = reachedFrom(to).toSorted((a, b) => harmOf(b.effect) - harmOf(a.effect));
      const gain =
        tools.length > 0 ? `, and so reaches ${someOf([...new Set(tools.map(({ name }) => name))])}` : "";
      return changeIn("widens", theAgent(now), `can now hand off to ${quote(to.name)}${gain}`, {
        harm: harmOf(tools[0]?.effect ?? "read"),
      });
    });
    const lost = [...old].flatMap(([id, [grant]]) => (grant && !current.has(id) ? grant.to : []));
    return [
      ...changes,
      ...lost.map(({ name }) =>
        changeIn("narrows", theAgent(now), `can no longer hand off to ${quote(name)}`),
      ),
    ];
  }
}

/** The tools of an agent, and of all that it can hand off to. */
function reachedFrom(start: Agent): Tool[] {
  const agents = new Set([start]);
  for (const { handoffs } of agents) for (const { to } of handoffs) agents.add(to);
  return [...agents].flatMap(({ tools }) => targetsOf(tools.filter(isGiven)));
}
