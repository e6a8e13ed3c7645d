import { groupByKeys } from "../base/group.js";
import { memoized } from "../base/memo.js";
import { Lines } from "../base/source/lines.js";
import { relativeTo } from "../repository/paths.js";
import { type Bound, boundTools } from "./bound-tools.js";
import { withGatewayTools, withOwnServers } from "./clients.js";
import type { PermissionsSummary } from "./coding/summary.js";
import { assess, type Assessment } from "./danger/assess.js";
import type { Finder } from "./finder.js";
import { searchGiven } from "./given-paths.js";
import type { AgentList, FileAndLine, ListedPermissions, ListedReach, ToolList } from "./listed.js";
import type { Inventory, Place, Reach, Tool, Unfollowed } from "./model.js";
import { type ContractSearch, contractsWithSources } from "./sources.js";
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
  const bound = await boundTools(inventory.tools, finder, contracts);
  const agents = withGatewayTools(withOwnServers(inventory.agents), bound, finder.root);
  const all = toToolList({ ...inventory, agents }, finder, cwd, bound);
  const locate = locator(finder, cwd);
  const given = new Set(inventory.agents.flatMap(({ open }) => inForce(open).map(({ to }) => to)));
  return {
    agents: assess(summariesOf(agents, locate), all.tools),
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
  const nameOf = memoized((file: string) => relativeTo(cwd, file) || ".");
  const linesOf = memoized((file: string) => new Lines(finder.textOf(file)));
  return ({ file, span }) => ({ file: nameOf(file), line: linesOf(file).lineAt(span.start) });
}

/** An inventory in its public form. */
export function toToolList(
  { agents, tools, open }: Inventory,
  finder: Finder,
  cwd: string,
  bound: ReadonlyMap<Tool, Bound> = new Map(),
): ToolList {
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
        ...bound.get(tool)?.terms,
        agents: namesOf(holders.get(tool) ?? []),
        reaches: distinct((tool.reaches ?? []).flatMap((reach) => reachRows(reach, locate))),
        ...(unfollowed.length > 0 && { unfollowed: openRows(unfollowed, locate) }),
      };
    }),
    open: openRows(open, locate),
  };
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
