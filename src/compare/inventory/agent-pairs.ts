/** Which agent of the old side each one of the new side was. */
import { groupByKeys } from "../../base/group.js";
import type { Agent, Tool } from "../../agents/model.js";
import { pairUp } from "../pairing.js";
import { type Inventories, pairInScopes, type Scoped } from "./scopes.js";

/** Several may have been one, as when a function is split in two. */
export function pairAgents(sides: Inventories, newNameOf: (was: Tool) => string): Map<Agent, Agent> {
  const { before, after } = sides;
  const isOld = new Set(before.agents);
  const holdings = new Map(
    [...before.agents, ...after.agents].map((agent) => [
      agent,
      new Set([
        ...agent.tools.map(({ to }) => `tool ${isOld.has(agent) ? newNameOf(to) : to.name}`),
        ...agent.open.map(({ to }) => `open ${to.key}`),
        ...agent.handoffs.map(({ to }) => `handoff ${to.name}`),
      ]),
    ]),
  );
  const held = (agent: Scoped<Agent>) => [...(holdings.get(agent) ?? [])];
  const signature = (agent: Scoped<Agent>) => JSON.stringify(held(agent).sort());

  // Agents often share a name, as two routes called `POST` do, and then their files and tools tell them apart.
  const { partners, unpaired } = pairInScopes(sides, [before.agents, after.agents], ({ name }) => name, [
    ({ file }) => file,
    signature,
  ]);
  const left = () => after.agents.filter((agent) => !partners.has(agent));
  const gone = groupByKeys(unpaired, ({ scope }) => [scope.id]);
  const pairBy = (...keys: ((agent: Scoped<Agent>) => string)[]) => {
    for (const [now, was] of pairUp([...unpaired], left(), keys).partners) {
      partners.set(now, was);
      unpaired.delete(was);
    }
  };
  pairBy(
    (agent) => `${agent.file}\0${signature(agent)}`,
    (agent) => `${agent.scope.id}\0${signature(agent)}`,
  );
  // One that has nothing but what one that went had is that one, or a part of it.
  for (const now of left()) {
    const covers = (was: Scoped<Agent>) => held(now).every((name) => holdings.get(was)?.has(name));
    const was = held(now).length > 0 ? gone.get(now.scope.id)?.find(covers) : undefined;
    if (!was) continue;
    partners.set(now, was);
    unpaired.delete(was);
  }
  pairBy(({ file, framework }) => `${file}\0${framework}`);
  const lastGone = groupByKeys(unpaired, ({ scope }) => [scope.id]);
  for (const [scope, [now, second]] of groupByKeys(left(), ({ scope }) => [scope.id])) {
    const [was, other] = lastGone.get(scope) ?? [];
    if (now && was && !second && !other && now.framework === was.framework) partners.set(now, was);
  }
  return partners;
}
