import { basename, dirname } from "node:path";
import { groupByKeys } from "../base/group.js";
import { Lines } from "../base/source/lines.js";
import { Policy } from "../contract/policy.js";
import { relativeTo } from "../repository/paths.js";
import type { PermissionsSummary } from "./coding/summary.js";
import { assess, type Assessment } from "./danger/assess.js";
import type { Finder } from "./finder.js";
import { searchGiven } from "./given-paths.js";
import type {
  AgentList,
  ContractLimit,
  FileAndLine,
  ListedPermissions,
  ListedReach,
  ListedTool,
  ToolList,
} from "./listed.js";
import type { Agent, Inventory, Place, Reach, Tool, Unfollowed } from "./model.js";
import {
  actionsOf,
  type ContractSearch,
  contractsWithSources,
  type PlacedContract,
  searchContract,
} from "./sources.js";
import { inForce, summariesOf } from "./summary.js";

/** All that the lists are made from. */
export interface Listing {
  /** The most dangerous first. */
  readonly agents: readonly Assessment[];
  readonly all: ToolList;
  /** What no agent is seen to get. */
  readonly ungiven: ToolList;
}

/** Lists files, folders and globs. With none given, it lists `cwd`. */
export async function listPaths(
  paths: readonly string[],
  cwd: string,
  where: ContractSearch,
): Promise<Listing> {
  const { finder, search } = searchGiven(paths, cwd);
  const inventory = await finder.find(search);
  const contracts = inventory.tools.length > 0 ? contractsWithSources(finder, search.files, where) : [];
  const all = await toToolList(inventory, finder, contracts, cwd);
  const locate = locator(finder, cwd);
  const given = new Set(inventory.agents.flatMap(({ open }) => inForce(open).map(({ to }) => to)));
  return {
    agents: assess(summariesOf(withOwnServers(inventory.agents), locate), all.tools),
    all,
    ungiven: {
      tools: all.tools.filter(({ agents }) => agents.length === 0),
      open: openRows(
        inventory.open.filter((place) => !given.has(place)),
        locate,
      ),
    },
  };
}

/** A coding agent's servers are found apart from its permissions, but to a reader they are one agent. */
function withOwnServers(agents: readonly Agent[]): Agent[] {
  const projects = agents.filter(({ permissions }) => permissions?.role === "settings");
  // `.mcp.json` is in the project's folder, and `.cursor/mcp.json` in a hidden one there.
  const homeOf = (file: string) =>
    basename(dirname(file)).startsWith(".") ? dirname(dirname(file)) : dirname(file);
  const ownerOf = ({ name, framework, file }: Agent) =>
    framework === "mcp-client"
      ? projects.find((project) => project.name === name && project.permissions?.home === homeOf(file))
      : undefined;
  const clients = groupByKeys(agents, (agent) => [ownerOf(agent)]);
  return (clients.get(undefined) ?? []).map((agent) => {
    const own = clients.get(agent);
    return own ? { ...agent, open: own.flatMap(({ open }) => open) } : agent;
  });
}

export function toAgentList({ agents, all }: Listing): AgentList {
  return {
    agents: agents.map(
      ({ agent: { name, framework, place, tools, servers, handoffs, permissions }, danger, why }) => ({
        name,
        framework,
        ...place,
        tools: namesOf(tools),
        // Each one that has no name is a server of its own.
        servers: servers.map((server) => server.name),
        handoffs: namesOf(handoffs.map(({ to }) => to)),
        danger,
        why,
        ...(permissions && { permissions: toListedPermissions(permissions) }),
      }),
    ),
    ...all,
  };
}

const toListedPermissions = ({
  role,
  isSandboxed,
  allowed,
  flaws,
  commands,
}: PermissionsSummary<FileAndLine>): ListedPermissions => ({
  role,
  sandboxed: isSandboxed,
  allowed: allowed.map(({ action, target, place }) => ({
    action,
    ...(target !== undefined && { target }),
    ...place,
  })),
  flaws: flaws.map(({ message, place }) => ({ ...place, reason: message })),
  commands: commands.map(({ trigger, place }) => ({ trigger, ...place })),
});

const namesOf = (named: readonly { readonly name: string }[]) => [...new Set(named.map(({ name }) => name))];

/** Turns places into a file from `cwd` and a line. */
export function locator(finder: Finder, cwd: string): (place: Place) => FileAndLine {
  const files = new Map<string, { name: string; lines: Lines }>();
  return ({ file, span }) => {
    const known = files.get(file) ?? {
      name: relativeTo(cwd, file) || ".",
      lines: new Lines(finder.textOf(file)),
    };
    files.set(file, known);
    return { file: known.name, line: known.lines.lineAt(span.start) };
  };
}

/** An inventory in its public form, with the action that one of the contracts binds each tool to. */
export async function toToolList(
  { agents, tools, open }: Inventory,
  finder: Finder,
  contracts: readonly PlacedContract[],
  cwd: string,
): Promise<ToolList> {
  const bound = new Map<Tool, Pick<ListedTool, "action" | "limit">>();
  for (const placed of contracts) {
    const actions = actionsOf(placed);
    const named = tools.filter((tool) => actions.has(tool.name) && !bound.has(tool));
    const sources = searchContract(finder, placed);
    const files = new Set(sources.files);
    // A tool that is defined elsewhere is covered if the sources import it, which only their evaluation shows.
    const imported = named.every(({ file }) => files.has(file))
      ? []
      : (await finder.find(sources, { withReach: false })).tools;
    for (const { file } of imported) files.add(file);
    const isCovered = ({ file, savedAt }: Tool) => files.has(file) || (savedAt && files.has(savedAt.file));
    const policy = new Policy(placed.contract);
    for (const tool of named.filter(isCovered)) {
      const limit = limitOn(tool.name, policy);
      bound.set(tool, { action: actions.get(tool.name) ?? false, ...(limit && { limit }) });
    }
  }

  const locate = locator(finder, cwd);
  const holders = groupByKeys(agents, (agent) => inForce(agent.tools).map(({ to }) => to));
  return {
    tools: tools.map((tool) => {
      const { name, framework, effect, evidence, stake, approval, unfollowed = [] } = tool;

      return {
        name,
        ...locate(tool),
        framework,
        effect,
        ...(evidence !== undefined && { evidence }),
        ...(stake !== undefined && { stake }),
        ...(approval !== undefined && { approval }),
        ...bound.get(tool),
        agents: namesOf(holders.get(tool) ?? []),
        reaches: distinct((tool.reaches ?? []).flatMap((reach) => reachRows(reach, locate))),
        ...(unfollowed.length > 0 && { unfollowed: openRows(unfollowed, locate) }),
      };
    }),
    open: openRows(open, locate),
  };
}

function limitOn(tool: string, policy: Policy): ContractLimit | undefined {
  const bound = policy.bindingOf(tool);
  if ("decision" in bound) return undefined;
  const approvals = policy.approvalsOf(bound.declarations);
  if (approvals.some(({ condition }) => condition === undefined)) return "approval";
  return approvals.length > 0 ? "condition" : bound.binding.allowIf && "allow_if";
}

const distinct = <Row>(rows: readonly Row[]) => [
  ...new Map(rows.map((row) => [JSON.stringify(row), row])).values(),
];

/** A helper that starts a server is one open place for each of its callers, and these would read the same. */
function openRows(open: readonly Unfollowed[], locate: (place: Place) => FileAndLine): ToolList["open"] {
  return distinct(open.map((place) => ({ ...locate(place), reason: place.reason })));
}

function reachRows(reach: Reach, locate: (place: Place) => FileAndLine): ListedReach[] {
  const { capability, shell, hosts = [] } = reach;
  const row = { capability, ...locate(reach), arguments: [...reach.arguments], ...(shell && { shell }) };
  return hosts.length > 0 ? hosts.map((host) => ({ ...row, host })) : [row];
}
