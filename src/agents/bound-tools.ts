/** Which contract binds each tool, and what it does about its calls. */
import { constantAnswerOf, flawOf } from "../contract/condition.js";
import { Policy } from "../contract/policy.js";
import type { Finder } from "./finder.js";
import type { ContractLimit, ListedTool } from "./listed.js";
import type { Tool } from "./model.js";
import { actionsOf, type PlacedContract, searchContract } from "./sources.js";

export interface Bound {
  /** The absolute path of its contract. */
  readonly contract: string;
  readonly terms: Pick<ListedTool, "action" | "limit">;
}

export async function boundTools(
  tools: readonly Tool[],
  finder: Finder,
  contracts: readonly PlacedContract[],
): Promise<Map<Tool, Bound>> {
  const bound = new Map<Tool, Bound>();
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
      const terms = { action: actions.get(tool.name) ?? false, ...(limit && { limit }) };
      bound.set(tool, { contract: placed.file, terms });
    }
  }
  return bound;
}

/** A test that has one answer for every call only looks like a limit. */
function limitOn(tool: string, policy: Policy): ContractLimit | undefined {
  const bound = policy.bindingOf(tool);
  if ("decision" in bound) return undefined;
  const holds = policy
    .approvalsOf(bound.declarations)
    .map(
      ({ condition }) =>
        condition === undefined || flawOf(condition, "test") !== undefined || constantAnswerOf(condition),
    );
  if (holds.includes(true)) return "approval";
  if (holds.includes(undefined)) return "condition";
  const { allowIf } = bound.binding;
  return allowIf && constantAnswerOf(allowIf.value) !== true ? "allow_if" : undefined;
}
