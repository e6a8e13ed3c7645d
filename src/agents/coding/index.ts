/** Finds the coding agents that a repository's settings and workflows define. It runs none of them. */
import { groupByKeys } from "../../base/group.js";
import type { RepositoryView } from "../../repository/view.js";
import { syntaxOf } from "../data/syntax.js";
import type { Inventory } from "../model.js";
import type { AgentBuilder } from "./builder.js";
import { Files } from "./files.js";
import { type Client, Project } from "./project.js";
import { isWorkflowFile, ownerOf } from "./registry.js";
import { agentsInWorkflows, workflowsWithAgents } from "./workflows/index.js";

/** Each rule is compared with every other. */
const MAX_RULES = 3000;

export async function codingAgentsIn(
  paths: readonly string[],
  view: RepositoryView,
  root: string,
): Promise<Inventory> {
  const needs = (syntax: string) => paths.some((file) => syntaxOf(file) === syntax);
  const files = new Files(view, root);
  const workflows = workflowsWithAgents(paths.filter(isWorkflowFile), files);
  // A workflow may name a configuration for Codex.
  if (needs("TOML") || workflows.length > 0) await files.load("TOML");
  if (needs("Starlark")) await files.load("Starlark");
  const owned = paths.flatMap((file) => {
    const owner = ownerOf(file);
    return owner && (owner.client.marker?.test(files.text(file)) ?? true) ? { ...owner, file } : [];
  });
  const projects = [...groupByKeys(owned, ({ client, home }) => [`${client.id}\0${home}`]).values()].flatMap(
    (group) => {
      const [first] = group;
      const own = group.map(({ file }) => file);
      return first ? new Project(first.client, first.home, own, files) : [];
    },
  );
  const found = projects.flatMap((project) =>
    project.client
      .read(project)
      .flatMap((agent) => (saysSomething(agent, project.client) ? { agent, client: project.client } : [])),
  );
  // A skill that is linked into the folders of two clients is one agent.
  const keyOf = (id: string, { identity }: AgentBuilder) => `${id}\0${view.realPath(identity.at.file) ?? ""}`;
  const read = new Set(found.map(({ agent, client }) => keyOf(client.id, agent)));
  const agents = [
    ...found.flatMap(({ agent, client: { yieldsTo } }) =>
      yieldsTo && read.has(keyOf(yieldsTo, agent)) ? [] : agent,
    ),
    ...agentsInWorkflows(workflows, files),
  ];
  for (const { rules } of agents) {
    for (const { at } of rules.splice(MAX_RULES))
      if (at) files.giveUp(at.file, `the agent has more than ${MAX_RULES} rules`);
  }
  return { agents: agents.map((agent) => agent.build()), tools: [], open: [...files.open.values()] };
}

/** Most skills are only prose. A file that only lists MCP servers has its agent from their reader. */
function saysSomething(
  { identity, files, rules, levels, commands, options, flaws }: AgentBuilder,
  client: Client,
): boolean {
  const { role, at } = identity;
  if (
    role === "sub-agent" ||
    role === "workflow" ||
    rules.length + commands.length + options.size + flaws.length > 0
  )
    return true;
  if (role === "skill") return false;
  if (levels.size > 0) return true;
  const keys = client.marker || syntaxOf(at.file) === "front matter" ? [] : files.settings(at.file).entries;
  return keys.length > 0 && keys.every(([key]) => !key.startsWith("mcp"));
}
