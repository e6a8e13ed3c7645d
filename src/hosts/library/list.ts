import { resolve } from "node:path";
import { RULES } from "../../../rules/index.js";
import { Catalogue } from "../../check/catalogue.js";
import { contractSearchOf } from "../../check/workspace/discover.js";
import { openWorkspace } from "../../check/workspace/workspace.js";
import type { AgentList, ToolList } from "../../agents/listed.js";

type Paths = string | readonly string[];

export interface ListToolsOptions {
  readonly cwd?: string;
  /** As the CLI's flag. It only says where the contracts are that bind tools to actions. */
  readonly config?: string;
}

/**
 * Lists the tools in files, folders and globs, as `aclint tools list --format json` does. It runs no code.
 *
 * @example
 * const { tools, open } = await listTools("src");
 * const risky = tools.filter(({ effect }) => effect !== "read");
 * @throws If a path does not exist, or a glob matches nothing.
 */
export async function listTools(paths: Paths = [], options: ListToolsOptions = {}): Promise<ToolList> {
  const { tools, open } = await listAgents(paths, options);
  return { tools, open };
}

/**
 * Lists the agents and what each is given, as `aclint agents list --format json` does. It runs no code.
 *
 * @example
 * const { agents } = await listAgents("src");
 * const withServers = agents.filter(({ servers }) => servers.length > 0);
 * @throws If a path does not exist, or a glob matches nothing.
 */
export async function listAgents(
  paths: Paths = [],
  { cwd = ".", config }: ListToolsOptions = {},
): Promise<AgentList> {
  const { listPaths, toAgentList } = await import("../../agents/listing.js");
  const workspace = await openWorkspace(resolve(cwd), new Catalogue(RULES), config);
  return toAgentList(await listPaths([paths].flat(), workspace.cwd, contractSearchOf(workspace)));
}
