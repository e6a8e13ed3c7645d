/** The tools found so far, one row for each, and what code they account for. */
import type { Span } from "../../base/source/node.js";
import { classify, mostHarmful } from "../effect.js";
import type { Place, Tool } from "../model.js";
import { cluesOf, implementationOf } from "./clues.js";
import {
  type Known,
  type Literal,
  literalAt,
  NOTHING,
  optionsOf,
  type Origin,
  union,
} from "./evaluate/values.js";
import { flagOf, has } from "./framework.js";
import type { Member } from "./unpacker.js";
import type { Match } from "./recognise.js";

const APPROVAL_FLAGS = ["needsApproval", "requireApproval"];

export const placeOf = ({ source, span }: Origin): Place => ({
  file: source.path,
  span: { start: span.start, end: span.end },
});

/** Code may be run many times, so what it makes is known by its place. One template may give several strings. */
export const idOf = (origin: Origin | Literal) =>
  `${origin.source.id}:${origin.span.start}:${origin.span.end}:${"value" in origin ? String(origin.value) : ""}`;

/** What stands for a value among those that are accounted for. A span is cheaper than an id, where it is enough. */
const markOf = (value: Known & Origin) =>
  value.kind === "literal" && value.madeOf ? idOf(value) : value.span;

/** The names that a definition may have, or what hides them. */
export function namesOf({ name, value }: Match): Known[] {
  if (typeof name === "string") return [literalAt(value, name)];
  const given = optionsOf(name ?? NOTHING).filter(
    (known) => known.kind !== "literal" || (typeof known.value === "string" && known.value !== ""),
  );
  if (given.length > 0) return given;
  const code = value.source.isPython || name !== undefined ? implementationOf(value) : undefined;
  if (code?.kind === "function" && code.renamed.length > 0) return optionsOf(union(code.renamed));
  const [holder, { source }] =
    code?.node.name && code.node.name.name !== "execute"
      ? [code.node.name, code]
      : [value.variable ?? value.within, value];
  return holder ? [literalAt({ source, span: holder }, holder.name)] : [value];
}

/** `server.tool(NAMES.peek, …)`, where the name is kept in another file. */
function isNamedElsewhere({ name, value }: Match, written: Literal): boolean {
  const isGiven = name !== undefined && name !== NOTHING;
  return isGiven && value.kind === "call" && !value.decorates && written.source !== value.source;
}

type Agent = import("../model.js").Tool["agents"][number];

export class ToolIndex {
  readonly #tools = new Map<string, Omit<Tool, "agents">>();
  /** For each row, its agents by their name and file. */
  readonly #agents = new Map<string, Map<string, Agent>>();
  /** The row of a tool, by the place of its definition and by the place of its name. */
  readonly #keys = new Map<string, string>();
  /** Calls that take a name from another file, and the rows that each defines. */
  readonly #callers = new Map<Span, { readonly place: Place; readonly rows: Set<string> }>();
  readonly #listed = new Set<Known>();
  /** The places of the definitions, names and functions that some listed tool is made of. */
  readonly #used = new Set<Span | string>();

  get tools(): Tool[] {
    // A call that defines one tool is its place, wherever the name is kept. For a call in a loop, the name is.
    const moved = new Map(
      [...this.#callers.values()].flatMap(({ rows, place }) =>
        rows.size === 1 ? [...rows].map((row) => [row, place] as const) : [],
      ),
    );
    return Array.from(this.#tools, ([row, tool]) => ({
      ...tool,
      ...moved.get(row),
      agents: [...(this.#agents.get(row)?.values() ?? [])],
    }));
  }

  has = ({ value }: Pick<Match, "value">) => this.#listed.has(value);

  accountsFor = (value: Known) => "span" in value && this.#used.has(markOf(value));

  /** Keeps a definition from being listed later as one that no agent has. */
  account(match: Match): void {
    this.#listed.add(match.value);
    const pieces = new Set(namesOf(match).filter((name) => name.kind === "literal"));
    for (const piece of pieces) for (const inner of piece.madeOf ?? []) pieces.add(inner);
    const code = implementationOf(match.value);
    for (const origin of [match.value, ...pieces, ...(code ? [code] : [])]) this.#used.add(markOf(origin));
  }

  /** Lists a tool under each name that it may have, and returns whatever hides another. */
  add(member: Member, agent?: Agent, attachedBy?: string): Known[] {
    this.account(member.match);
    const names = member.key ? [member.key] : namesOf(member.match);
    for (const name of names) if (name.kind === "literal") this.#add(member, name, agent, attachedBy);
    return names.filter(({ kind }) => kind !== "literal");
  }

  #add({ match, key, holder, through }: Member, written: Literal, agent?: Agent, attachedBy?: string): void {
    const { value, framework } = match;
    let name = String(written.value);
    if (!key && framework.normalise) name = framework.normalise(name, value.source);
    let approval =
      holder?.kind === "dict" && has(holder, ...APPROVAL_FLAGS)
        ? flagOf(holder, ...APPROVAL_FLAGS)
        : match.approval;
    for (const toolset of through) {
      approval = (toolset.approval?.(name) ?? approval) || undefined;
      name = toolset.rename?.(name) ?? name;
    }
    // A package's tool is one tool, however often a file makes it.
    const definition = typeof match.name === "string" ? value.source.path : idOf(value);
    const terms = `${name}:${approval?.flag ?? ""}:${String(approval?.isConditional)}`;
    const [byDefinition, byName] = [`${definition}:${terms}`, `${idOf(written)}:${terms}`];
    const known = this.#keys.get(byDefinition);
    const row = known ?? this.#keys.get(byName) ?? byName;
    this.#keys.set(byDefinition, row).set(byName, row);
    if (!key && isNamedElsewhere(match, written)) {
      const caller = this.#callers.get(value.span) ?? { place: placeOf(value), rows: new Set<string>() };
      this.#callers.set(value.span, caller);
      caller.rows.add(row);
    }

    const agents = this.#agents.get(row) ?? new Map<string, Agent>();
    if (agent) this.#agents.set(row, agents.set(`${agent.name}\0${agent.at?.file ?? ""}`, agent));
    const first = this.#tools.get(row);
    if (first && known) return;
    const tool = {
      name,
      ...placeOf(written),
      framework: framework.packages && !key ? framework.id : (attachedBy ?? framework.id),
      ...classify({ name, known: match.effect, ...cluesOf(value) }),
      // Under one key, a provider's search could give way to its shell.
      ...(key && {
        definition: { type: typeof match.name === "string" && match.effect ? match.name : "function" },
      }),
      ...(approval && { approval: approval.flag, approvalIsConditional: approval.isConditional }),
    };
    // One name may stand for any of several definitions.
    this.#tools.set(row, mostHarmful([first ?? tool, tool]));
  }
}
