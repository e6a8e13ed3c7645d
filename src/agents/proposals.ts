// What a contract should say of a tool that it lacks. The draft, `init --update` and AC901's advice all say this.
import { groupByKeys } from "../base/group.js";
import { allDeclarations } from "../contract/declarations.js";
import type { Contract } from "../contract/model.js";
import { Policy } from "../contract/policy.js";
import { actionFor, isIrreversible, resourceFor, slugOf } from "./action-names.js";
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
  /** What the contract already has for the action, so that it need not be added. */
  readonly isDeclared: boolean;
  readonly isHeld: boolean;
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
  const policy = new Policy(contract);
  const declarationsOf = (action = "") => policy.actionNamed(action)?.declarations ?? [];
  const inUse = new Set(
    contract.table.bindings.flatMap(({ action }) => declarationsOf(action?.value).map(({ name }) => name)),
  );
  const unused = groupByKeys(allDeclarations(contract), ({ name, action }) =>
    inUse.has(name) ? [] : [action],
  );

  return Array.from(byName.values(), (namesakes) => {
    const tool = mostHarmful(namesakes);
    // An action that was declared for this tool may have an approver, which a new name would go round.
    const fitting = unused.get(slugOf(tool.name)) ?? [];
    const meant = fitting.find((one) => one.resource === resource) ?? fitting[0];
    unused.delete(slugOf(tool.name));
    const action = meant?.name ?? actionFor(resource, tool.name, taken);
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
      resource: meant?.resource ?? resource,
      verb: meant?.action ?? action.slice(resource.length + 1),
      stake,
      needsApproval,
      isDeclared:
        meant !== undefined && (tool.effect === "read" || policy.actionNamed(action)?.type === "side_effect"),
      isHeld: policy.approvalsOf(declarationsOf(action)).length > 0,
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
