/** Joins what several files say of one MCP client, for the list. The diff compares each file's part by itself. */
import { basename, dirname, resolve } from "node:path";
import { groupByKeys } from "../base/group.js";
import type { Bound } from "./bound-tools.js";
import { inheritsServer } from "./coding/summary.js";
import { enforces, gatewayOf } from "./gateway.js";
import type { Agent, Grant, OpenPlace, Tool } from "./model.js";

/** `.mcp.json` is in the project's folder, and `.cursor/mcp.json` in a hidden one there. */
const homeOf = (file: string) =>
  basename(dirname(file)).startsWith(".") ? dirname(dirname(file)) : dirname(file);

/** A coding agent's servers are found apart from its permissions, but to a reader they are one agent. */
export function withOwnServers(agents: readonly Agent[]): Agent[] {
  const projects = agents.filter(({ permissions }) => permissions?.role === "settings");
  const ownerOf = ({ name, framework, file }: Agent) =>
    framework === "mcp-client"
      ? projects.find((project) => project.name === name && project.permissions?.home === homeOf(file))
      : undefined;
  const clients = groupByKeys(agents, (agent) => [ownerOf(agent)]);
  // A sub-agent's parent may have servers and no settings. Its name, as in "Claude Code", gives the framework.
  const byProject = groupByKeys(agents, ({ name, framework, file }) =>
    framework === "mcp-client" ? [`${name.toLowerCase().replace(" ", "-")}\0${homeOf(file)}`] : [],
  );
  return (clients.get(undefined) ?? []).map((agent) => {
    const own = clients.get(agent);
    const open = own?.flatMap((client) => client.open) ?? inheritedServers(agent, byProject);
    return open.length > 0 ? { ...agent, open } : agent;
  });
}

function inheritedServers(
  { framework, permissions }: Agent,
  byProject: ReadonlyMap<string, readonly Agent[]>,
): Grant<OpenPlace>[] {
  if (permissions?.role !== "sub-agent") return [];
  return (byProject.get(`${framework}\0${permissions.home}`) ?? [])
    .flatMap(({ open }) => open)
    .filter(({ to }) => inheritsServer(permissions, to.server?.name ?? ""));
}

/** A client has the tools of each contract that it names to the gateway. */
export function withGatewayTools(
  agents: readonly Agent[],
  bound: ReadonlyMap<Tool, Bound>,
  root: string,
): Agent[] {
  const byContract = groupByKeys(bound.keys(), (tool) => [bound.get(tool)?.contract]);
  function toolsBehind({ to: { server, file, inSettings } }: Grant<OpenPlace>): Grant<Tool>[] {
    const started = server && inSettings ? gatewayOf(server) : undefined;
    // Clients write the project's folder as a variable.
    const path = /--contract[\0=](?:\$\{[^}]*\}\/)?([^\0]+)/.exec(started?.gateway.join("\0") ?? "")?.[1];
    if (path === undefined) return [];
    const tools = byContract.get(resolve(homeOf(file), path)) ?? byContract.get(resolve(root, path)) ?? [];
    return tools.map((to) => ({ to, guard: enforces(started) ? new Map() : undefined }));
  }
  return agents.map((agent) => {
    const behind = agent.open.map(toolsBehind);
    if (behind.every(({ length }) => length === 0)) return agent;
    const open = agent.open.map((grant, index) =>
      behind[index]?.length && behind[index][0]?.guard
        ? { ...grant, to: { ...grant.to, isListed: true } }
        : grant,
    );
    return { ...agent, open, tools: [...agent.tools, ...behind.flat()] };
  });
}
