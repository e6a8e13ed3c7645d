import { resolve } from "node:path";
import type { ToolList } from "../../tools/listing.js";

export interface ListToolsOptions {
  readonly cwd?: string;
}

/**
 * Lists the tools in files, folders and globs, as `aclint tools list --format json` does. It runs no code.
 *
 * @example
 * const { tools, open } = await listTools("src");
 * const risky = tools.filter(({ effect }) => effect !== "read");
 * @throws If a path does not exist, or a glob matches nothing.
 */
export async function listTools(
  paths: string | readonly string[] = [],
  { cwd = "." }: ListToolsOptions = {},
): Promise<ToolList> {
  const { listToolsIn } = await import("../../check/workspace/tools.js");
  return listToolsIn([paths].flat(), resolve(cwd));
}
