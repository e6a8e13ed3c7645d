// What a contract should say of a tool that it lacks. The draft, `init --update` and AC901's advice all say this.
import { groupByKeys } from "../base/group.js";
import { allDeclarations } from "../contract/declarations.js";
import type { Contract } from "../contract/model.js";
import { actionFor, isIrreversible, resourceFor } from "./action-names.js";
import { mostHarmful } from "./effect.js";
import { stakeOfName } from "./evidence/stakes.js";
import type { Effect, Stake, Tool } from "./model.js";

type Described = Pick<Tool, "name" | "effect" | "stake" | "approval" | "reaches">;

export interface Proposal<Found extends Described = Tool> {
  /** One row binds every tool of a name, so it goes by the most harmful. */
  readonly tool: Found;
  readonly namesakes: readonly Found[];
  /** `support:refund`, and its two parts. */
  readonly action: string;
  readonly resource: string;
  readonly verb: string;
  readonly stake: Stake | undefined;
  readonly needsApproval: boolean;
}

/** One for each name that the contract's table lacks. */
export function proposalsFor<Found extends Described>(
  tools: readonly Found[],
  contract: Contract,
): Proposal<Found>[] {
  const bound = new Set(contract.table.bindings.map(({ tool }) => tool));
  const byName = groupByKeys(tools, ({ name }) => (bound.has(name) ? [] : [name]));
  const resource = resourceFor(contract.name);
  const taken = new Set(allDeclarations(contract).map(({ name }) => name));
  return Array.from(byName.values(), (namesakes) => {
    const tool = mostHarmful(namesakes);
    const action = actionFor(resource, tool.name, taken);
    taken.add(action);
    const stake = namesakes.map(stakeOf).find(Boolean);
    const needsApproval =
      stake !== undefined ||
      namesakes.some((one) => one.approval !== undefined || isSteered(one)) ||
      isRisky(tool.effect, action);
    return {
      tool,
      namesakes,
      action,
      resource,
      verb: action.slice(resource.length + 1),
      stake,
      needsApproval,
    };
  });
}

/** An n8n node is classified by its operation, so its name has not been looked at. */
const stakeOf = ({ name, effect, stake }: Described) =>
  stake ?? (effect === "write" ? stakeOfName(name) : undefined);

/** Whether an argument decides a command, code or SQL, which no `allow_if` is likely to confine. */
const isSteered = ({ reaches = [] }: Described) =>
  reaches.some((reach) => ["exec", "eval", "sql"].includes(reach.capability) && reach.arguments.length > 0);

const isRisky = (effect: Effect, action: string) =>
  effect === "write" ? isIrreversible(action) : effect !== "read";
