/** What each agent can do, as the list and a team's rules see it. No part of it may hold a secret. */
import { groupByKeys } from "../base/group.js";
import { type PermissionsSummary, summaryOfPermissions } from "./coding/summary.js";
import { enforces, gatewayOf } from "./gateway.js";
import { type Agent, type Capability, type Effect, type Grant, isGiven, type Language } from "./model.js";
import { type Node, observes, type Place as Written, type Tool } from "./model.js";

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

/** An argument that is spliced into a shell command, SQL or code, and that no function has quoted. */
export interface InjectionSummary<Place = OpaquePlace> {
  readonly argument: string;
  readonly language: Language;
  /** From where the argument enters to just before the call. */
  readonly steps: readonly { readonly place: Place; readonly label: string }[];
}

/** A call that a tool may make, and that gives it a capability. */
export interface ReachSummary<Place = OpaquePlace> {
  readonly capability: Capability;
  /** The tool's arguments that decide the command, the code, the query, the path or the host. */
  readonly arguments: readonly string[];
  readonly shell: boolean;
  readonly hosts: readonly string[];
  readonly injections: readonly InjectionSummary<Place>[];
  readonly place: Place;
}

export interface ToolSummary<Place = OpaquePlace> {
  /** As the model sees it. */
  readonly name: string;
  readonly effect: Effect;
  /** What holds a call until a person agrees, such as `needsApproval`. Its absence proves nothing. */
  readonly approval: string | undefined;
  /** Code decides for each call whether it is held. */
  readonly approvalIsConditional: boolean;
  readonly reaches: readonly ReachSummary<Place>[];
  readonly place: Place;
}

export type GivenTool<Place = OpaquePlace> = ToolSummary<Place> & Given;

export interface AgentSummary<Place = OpaquePlace> {
  /** Its own name, or else the variable or function that holds it. Two agents may share one. */
  readonly name: string;
  readonly framework: string;
  readonly place: Place;
  readonly tools: readonly GivenTool<Place>[];
  /** Its MCP servers. One that has no name is called "unnamed". */
  readonly servers: readonly (Given & {
    readonly name: string;
    readonly place: Place;
    readonly isListed?: boolean;
  })[];
  /** The other places that give it tools which cannot be listed. */
  readonly open: readonly (Given & { readonly reason: string; readonly place: Place })[];
  /** Only for a coding agent. */
  readonly permissions?: PermissionsSummary<Place>;
  /** These may lead in a circle. */
  readonly handoffs: readonly (Given & { readonly to: AgentSummary<Place> })[];
}

/** Whether it is a coding agent's sub-agent or skill. */
export const isHelper = <Place>(agent: AgentSummary<Place>): agent is CodingAgentSummary<Place> =>
  agent.permissions?.role === "sub-agent" || agent.permissions?.role === "skill";

export type CodingAgentSummary<Place> = AgentSummary<Place> & {
  readonly permissions: PermissionsSummary<Place>;
};

export const inForce = <Target extends Node>(grants: readonly Grant<Target>[]) => grants.filter(isGiven);

const howGiven = ({ when, guard }: Grant<Node>): Given => ({
  isConditional: when?.every((conditions) => conditions.length > 0) ?? false,
  isEnforced: guard !== undefined && !observes(guard),
});

const projectOf = ({ framework, permissions }: Agent) => `${framework}\0${permissions?.home ?? ""}`;

export function summariesOf<Place>(
  agents: readonly Agent[],
  placeOf: (place: Written) => Place,
): AgentSummary<Place>[] {
  const summaries = new Map(
    agents.map((agent) => [
      agent,
      { ...ownPartsOf(agent, placeOf), handoffs: [] as AgentSummary<Place>["handoffs"] },
    ]),
  );
  const subAgents = groupByKeys(agents, (agent) =>
    agent.permissions?.role === "sub-agent" ? [projectOf(agent)] : [],
  );
  for (const [agent, summary] of summaries) {
    // These are no edges of the graph, since the diff judges a sub-agent by what it adds to its parent.
    const delegates = agent.permissions?.role === "settings" ? (subAgents.get(projectOf(agent)) ?? []) : [];
    summary.handoffs = inForce([...agent.handoffs, ...delegates.map((to) => ({ to }))]).flatMap((grant) => {
      const to = summaries.get(grant.to);
      return to ? { to, ...howGiven(grant) } : [];
    });
  }
  return [...summaries.values()];
}

function ownPartsOf<Place>(
  agent: Agent,
  placeOf: (place: Written) => Place,
): Omit<AgentSummary<Place>, "handoffs"> {
  const common = (grant: Grant<Node>) => ({ ...howGiven(grant), place: placeOf(grant.to) });
  const open = inForce(agent.open);
  return {
    name: agent.name,
    framework: agent.framework,
    place: placeOf(agent),
    ...(agent.permissions && { permissions: summaryOfPermissions(agent.permissions, agent, placeOf) }),
    tools: inForce(agent.tools).map((grant) => ({
      ...summaryOfTool(grant.to, placeOf),
      ...howGiven({ ...grant, guard: grant.guard ?? grant.to.guard }),
    })),
    servers: open.flatMap((grant) => {
      const { server } = grant.to;
      if (!server) return [];
      return {
        name: server.name ?? "unnamed",
        ...(grant.to.isListed && { isListed: true }),
        ...common(grant),
        ...(enforces(gatewayOf(server)) && { isEnforced: true }),
      };
    }),
    open: open.flatMap((grant) => (grant.to.server ? [] : { reason: grant.to.reason, ...common(grant) })),
  };
}

export function summaryOfTool<Place>(tool: Tool, placeOf: (place: Written) => Place): ToolSummary<Place> {
  const { name, effect, approval, approvalIsConditional = false } = tool;
  const reaches = (tool.reaches ?? []).map((reach) => ({
    capability: reach.capability,
    arguments: reach.arguments,
    shell: reach.shell === true,
    hosts: reach.hosts ?? [],
    injections: reach.injections.map(({ argument, language, steps }) => ({
      argument,
      language,
      steps: steps.map((step) => ({ place: placeOf(step), label: step.label })),
    })),
    place: placeOf(reach),
  }));
  return { name, effect, approval, approvalIsConditional, reaches, place: placeOf(tool) };
}
