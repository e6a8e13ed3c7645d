/** Turns the ways in which an agent is given things into the graph's edges. */
import { groupByKeys } from "../../../base/group.js";
import { memoized } from "../../../base/memo.js";
import { ALWAYS, both, isAlways, simplified, type Ways } from "../../conditions.js";
import type { Grant, Node, Options } from "../../model.js";
import type { AgentEntry, Edge } from "../agent-index.js";
import { elementsOf } from "../evaluate/members.js";
import { allOf, anyOf, Solver } from "../evaluate/predicates.js";
import {
  chainOf,
  isExternal,
  NOTHING,
  optionsOf,
  type Path,
  type Test,
  type Value,
} from "../evaluate/values.js";
import { COMPUTED } from "../external.js";
import type { Toolset } from "../framework.js";
import { type Matched, recognise } from "../recognise.js";
import type { Route } from "../unpacker.js";
import { isRun } from "./agent-options.js";
import type { Describer } from "./describer.js";
import { isDeciding } from "./tests.js";
import { mergedOptions } from "../../merged-options.js";
import { Sorter } from "./sorter.js";

/** Which contract it loads is compared with the contracts. */
const ENFORCER = {
  positional: ["contract"],
  understood: "contract",
  harmless: "on_warning on_pending now wait_ms",
};

/** The settings of an enforcer, and those that `guardTools` is given beside it. */
export function guardOptions(values: readonly Value[], describer: Describer): Options {
  const sorter = new Sorter(ENFORCER);
  for (const known of values.flatMap((value) => optionsOf(value))) {
    const made = isExternal(known) ? chainOf(known).findLast(({ kind }) => kind === "call") : known;
    sorter.addAll(made ?? NOTHING);
  }
  return sorter.describe(describer);
}

/** Code that many paths lead to gives a tool again on each. The first few show its conditions. */
const MAX_ROUTES = 8;

export class GrantWriter {
  readonly #describer: Describer;
  readonly #agent: AgentEntry;
  /** What is met on the way to all of the agent's makers. That does not tell its tools apart. */
  readonly #shared: Path;
  readonly #solverOn = memoized((path: Path) => new Solver(isDeciding, path));
  readonly #guards = new Solver(({ kind }) => kind === "guard");
  readonly #toolsetOptions = memoized((toolset: Matched<Toolset>) => this.#describeToolset(toolset));

  constructor(agent: AgentEntry, describer: Describer) {
    this.#describer = describer;
    this.#agent = agent;
    const [first = [], ...others] = Array.from(agent.makers.keys(), ({ madeOn }) => madeOn);
    this.#shared = first.filter((predicate) => others.every((path) => path.includes(predicate)));
  }

  grants<Entry, Target extends Node>(
    edges: readonly Edge<Entry>[],
    nodes: ReadonlyMap<Entry, Target>,
    nameOf: (node: Target) => unknown,
  ): Grant<Target>[] {
    const known = edges.flatMap((edge) => {
      const to = nodes.get(edge.target);
      return to ? { ...edge, to } : [];
    });
    const byName = groupByKeys(known, ({ to }) => [nameOf(to)]);
    return Array.from(
      groupByKeys(known, ({ to }) => [to]),
      ([to, all]) => {
        const isEverywhere =
          new Set(byName.get(nameOf(to))?.flatMap(({ maker }) => maker ?? [])).size >=
          this.#agent.makers.size;
        const routes = all.slice(0, MAX_ROUTES);
        // A list that is made at run time comes through a program's plumbing, whose tests do not say who gets it.
        const ways =
          "key" in to && to.key === COMPUTED
            ? ALWAYS
            : routes.flatMap((route) => this.#waysOf(route, isEverywhere));
        const when = this.#describer.conditions(simplified(ways));
        const guards = this.#guards
          .waysOf(anyOf(all.map(({ met }) => met)))
          .map(([outcome]) => outcome?.test);
        const isGuarded = guards.length > 0 && guards.every((guard) => guard !== undefined);
        return {
          to,
          ...(!isAlways(when) && { when }),
          ...(isGuarded && {
            guard: guardOptions(
              [...new Set(guards)].flatMap((guard) => elementsOf(guard.value, guard)),
              this.#describer,
            ),
          }),
          options: mergedOptions(routes.map((route) => this.#optionsOf(route))),
        };
      },
    );
  }

  /** If only some of the agent's makers give a tool, the way to each of those is a condition of the tool. */
  #waysOf({ met, maker }: Edge<unknown>, isEverywhere: boolean): Ways<Test> {
    const own = this.#solverOn(maker?.madeOn ?? this.#shared).waysOf(met);
    return maker && !isEverywhere ? both(own, this.#solverOn(this.#shared).waysOf(allOf(maker.madeOn))) : own;
  }

  #optionsOf({ through }: Route): Options {
    return new Map(through.flatMap((toolset) => [...this.#toolsetOptions(toolset)]));
  }

  #describeToolset(toolset: Matched<Toolset>): Options {
    const { call, framework, settings = call, positional, implied } = toolset;
    // The options of a call that makes or runs the agent are the agent's own.
    const attachment = recognise(call).attachments.find((one) => one === toolset);
    if (attachment && (!attachment.owner || isRun(call))) return new Map();
    return new Sorter({ ...framework.options, positional })
      .addAll(settings)
      .addImplied(implied, call)
      .describe(this.#describer);
  }
}
