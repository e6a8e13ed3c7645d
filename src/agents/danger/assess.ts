/** Ranks agents by the worst that each can do with nothing to hold it. */
import { groupByKeys } from "../../base/group.js";
import { quote } from "../../base/text/escape.js";
import { listed } from "../../base/text/phrases.js";
import { type Danger, DANGERS, type FileAndLine, type ListedTool } from "../listed.js";
import { type AgentSummary, isHelper } from "../summary.js";
import { type Power, powersOf, rankOf } from "./powers.js";

type Agent = AgentSummary<FileAndLine>;

export interface Assessment {
  readonly agent: Agent;
  /** The worst first. Those behind a handoff are not among them. */
  readonly powers: readonly Power[];
  readonly danger: Danger;
  /** A clause about its worst power, or that of an agent that it hands off to. */
  readonly why: string;
}

/** What is partly held can still do harm with nobody asked, so that never makes it low. */
const PARTLY_HELD = { critical: "high", high: "medium", medium: "medium", low: "low" } as const;

export function dangerOf({ danger, held }: Power): Danger {
  if (held === "always") return "low";
  return held === "partly" ? PARTLY_HELD[danger] : danger;
}

export const worstFirst = (powers: readonly Power[]) =>
  powers.toSorted(
    (a, b) =>
      rankOf(dangerOf(a)) - rankOf(dangerOf(b)) ||
      rankOf(a.danger) - rankOf(b.danger) ||
      b.steering.length - a.steering.length,
  );

/** The most dangerous first. */
export function assess(agents: readonly Agent[], tools: readonly ListedTool[]): Assessment[] {
  const keyOf = (name: string, { file, line }: FileAndLine) => `${file}\0${line}\0${name}`;
  const listedTools = new Map(tools.map((tool) => [keyOf(tool.name, tool), tool]));
  const alone = agents
    .map((agent) =>
      byOwnPowers(
        agent,
        worstFirst(powersOf(agent, ({ name, place }) => listedTools.get(keyOf(name, place)))),
      ),
    )
    .sort(byDanger);

  // From the worst agent back along the handoffs, so that each is reached first from the worst that it leads to.
  const callersOf = groupByKeys(alone, ({ agent }) => agent.handoffs.map(({ to }) => to));
  const raised = new Map<Assessment, Assessment>();
  for (const source of alone) {
    const why = `it can hand off to ${quote(source.agent.name)}, and ${source.why.replace(/^it /, "that agent ")}`;
    const reached = [source];
    for (const { agent } of reached) {
      for (const caller of callersOf.get(agent) ?? []) {
        if (raised.has(caller) || rankOf(caller.danger) <= rankOf(source.danger)) continue;
        raised.set(caller, { ...caller, danger: source.danger, why });
        reached.push(caller);
      }
    }
  }
  return alone.map((one) => raised.get(one) ?? one).sort((a, b) => rankOf(a.danger) - rankOf(b.danger));
}

function byOwnPowers(agent: Agent, powers: readonly Power[]): Assessment {
  const [worst] = powers;
  if (!worst)
    return {
      agent,
      powers,
      danger: "low",
      why: agent.permissions ? "it may do only what it may by default" : "it is not seen to have a tool",
    };
  const holding =
    worst.held !== "never"
      ? `, held by ${worst.holder ?? ""}`
      : worst.kind === "tool" && worst.danger !== "low"
        ? ", and nothing holds it"
        : "";
  const why = `it can ${worst.phrase}${holding}`;
  const exposure = exposureOf(agent);
  if (!exposure) return { agent, powers, danger: dangerOf(worst), why };
  // Outsiders choose its instructions, so each power is worse than it would be in a colleague's hands.
  return {
    agent,
    powers,
    danger: DANGERS[rankOf(dangerOf(worst)) - 1] ?? "critical",
    why: `${why}; ${exposure}`,
  };
}

export function exposureOf({ permissions }: Agent): string | undefined {
  const { openEvents = [], isPromptedByOutsiders } = permissions?.exposure ?? {};
  if (openEvents.length > 0) return `anyone can start it, by ${listed(openEvents, "or")}`;
  return isPromptedByOutsiders ? "outsiders' text is in its prompt" : undefined;
}

/** Among equals, the one that outsiders reach comes first, a skill after its agent, and then the one with more of the worst powers. */
function byDanger(a: Assessment, b: Assessment): number {
  const amount = ({ powers }: Assessment, danger: Danger) =>
    powers.filter((power) => dangerOf(power) === danger).length;
  return (
    rankOf(a.danger) - rankOf(b.danger) ||
    Number(exposureOf(b.agent) !== undefined) - Number(exposureOf(a.agent) !== undefined) ||
    Number(isHelper(a.agent)) - Number(isHelper(b.agent)) ||
    (DANGERS.map((danger) => amount(b, danger) - amount(a, danger)).find(Boolean) ?? 0)
  );
}
