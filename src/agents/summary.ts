/** What each agent can do, as the list and a team's rules see it. No part of it may hold a secret. */
import { enforces, gatewayOf } from "./gateway.js";
import { type Agent, type Effect, type Grant, isGiven, type Node, observes } from "./model.js";

declare const OPAQUE: unique symbol;

/** Where something is written. A rule can only report on it. */
export interface OpaquePlace {
  readonly [OPAQUE]: true;
}

/** How an agent is given a tool, a server or a handoff. */
export interface Given {
  /** Code decides at run time whether the agent gets it. */
  readonly isConditional: boolean;
  /** Its calls go through aclint's enforcer or gateway, which does more than observe. */
  readonly isEnforced: boolean;
}

export interface GivenTool<Place = OpaquePlace> extends Given {
  /** As the model sees it. */
  readonly name: string;
  readonly effect: Effect;
  /** What holds a call until a person agrees, such as `needsApproval`. Its absence proves nothing. */
  readonly approval: string | undefined;
  /** Code decides for each call whether it is held. */
  readonly approvalIsConditional: boolean;
  readonly place: Place;
}

export interface AgentSummary<Place = OpaquePlace> {
  /** Its own name, or else the variable or function that holds it. Two agents may share one. */
  readonly name: string;
  readonly framework: string;
  readonly place: Place;
  readonly tools: readonly GivenTool<Place>[];
  /** Its MCP servers. One that has no name is called "unnamed". */
  readonly servers: readonly (Given & { readonly name: string; readonly place: Place })[];
  /** The other places that give it tools which cannot be listed. */
  readonly open: readonly (Given & { readonly reason: string; readonly place: Place })[];
  /** These may lead in a circle. */
  readonly handoffs: readonly (Given & { readonly to: AgentSummary<Place> })[];
}

export const inForce = <Target extends Node>(grants: readonly Grant<Target>[]) => grants.filter(isGiven);

const howGiven = ({ when, guard }: Grant<Node>): Given => ({
  isConditional: when?.every((conditions) => conditions.length > 0) ?? false,
  isEnforced: guard !== undefined && !observes(guard),
});

export function summariesOf<Place>(
  agents: readonly Agent[],
  placeOf: (node: Node) => Place,
): AgentSummary<Place>[] {
  const summaries = new Map(
    agents.map((agent) => [
      agent,
      { ...ownPartsOf(agent, placeOf), handoffs: [] as AgentSummary<Place>["handoffs"] },
    ]),
  );
  for (const [agent, summary] of summaries) {
    summary.handoffs = inForce(agent.handoffs).flatMap((grant) => {
      const to = summaries.get(grant.to);
      return to ? { to, ...howGiven(grant) } : [];
    });
  }
  return [...summaries.values()];
}

function ownPartsOf<Place>(
  agent: Agent,
  placeOf: (node: Node) => Place,
): Omit<AgentSummary<Place>, "handoffs"> {
  const common = (grant: Grant<Node>) => ({ ...howGiven(grant), place: placeOf(grant.to) });
  const open = inForce(agent.open);
  return {
    name: agent.name,
    framework: agent.framework,
    place: placeOf(agent),
    tools: inForce(agent.tools).map((grant) => {
      const { name, effect, approval, approvalIsConditional = false, guard } = grant.to;
      return {
        name,
        effect,
        approval,
        approvalIsConditional,
        ...common({ ...grant, guard: grant.guard ?? guard }),
      };
    }),
    servers: open.flatMap((grant) => {
      const { server } = grant.to;
      if (!server) return [];
      return {
        name: server.name ?? "unnamed",
        ...common(grant),
        ...(enforces(gatewayOf(server)) && { isEnforced: true }),
      };
    }),
    open: open.flatMap((grant) => (grant.to.server ? [] : { reason: grant.to.reason, ...common(grant) })),
  };
}
