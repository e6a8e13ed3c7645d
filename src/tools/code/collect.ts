/** Turns what the evaluator saw into tools and open places: first what agents are given, then what is only defined. */
import { groupByKeys } from "../../base/group.js";
import { classify, mostHarmful } from "../effect.js";
import type { Inventory, OpenPlace, Place, Tool } from "../model.js";
import { cluesOf, implementationOf } from "./clues.js";
import { entryOf } from "./evaluate/members.js";
import type { Run } from "./evaluate/run.js";
import {
  atHand,
  type Call,
  type Dict,
  isOutside,
  type Known,
  type Literal,
  literalAt,
  NOTHING,
  optionsOf,
  type Origin,
} from "./evaluate/values.js";
import { flagOf, has, type Opening, receiverOf } from "./framework.js";
import { type Gathered, Gatherer, type Member, openingFor } from "./gather.js";
import { type Match, recognise } from "./recognise.js";

const APPROVAL_FLAGS = ["needsApproval", "requireApproval"];

const placeOf = ({ source, span }: Origin): Place => ({
  file: source.path,
  span: { start: span.start, end: span.end },
});

/** One template may give several strings. */
const idOf = (origin: Origin | Literal) =>
  `${origin.span.start}:${origin.span.end}:${origin.source.path}:${"value" in origin ? String(origin.value) : ""}`;

/** The names that a definition may have, or what hides them. */
function namesOf({ name = NOTHING, value }: Match): Known[] {
  if (typeof name === "string") return [literalAt(value, name)];
  const given = optionsOf(name).filter(
    (known) => known.kind !== "literal" || (typeof known.value === "string" && known.value !== ""),
  );
  if (given.length > 0) return given;
  const code = value.source.isPython ? implementationOf(value) : undefined;
  const holder = code?.node.name ?? value.variable ?? value.within;
  return holder
    ? [literalAt({ source: (code?.node.name ? code : value).source, span: holder }, holder.name)]
    : [value];
}

export class Collector {
  readonly #run: Run;
  readonly #talksToModel: (file: string) => boolean;
  readonly #tools = new Map<string, Tool>();
  readonly #open = new Map<string, OpenPlace>();
  /** Where a tool with a given name is listed, by the place of its definition. */
  readonly #rows = new Map<string, string>();
  readonly #listed = new Set<Known>();
  /** The places of the names, functions and nameless definitions that some listed tool is made of. */
  readonly #used = new Set<string>();
  readonly #owned = new Map<Known, Match[]>();

  constructor(run: Run, talksToModel: (file: string) => boolean) {
    this.#run = run;
    this.#talksToModel = talksToModel;
  }

  collect(): void {
    const seen = this.#sightings();
    for (const match of seen.flatMap((value) => recognise(value).tools)) {
      for (const owner of optionsOf(match.owner ?? NOTHING))
        this.#owned.set(owner, (this.#owned.get(owner) ?? []).concat(match));
    }
    // A server may be made in a file that is only imported.
    const servers = new Set<Call | Dict>([...seen, ...seen.flatMap((value) => this.#attach(value))]);
    // A toolset that no agent is seen to get. The outermost comes last, and has the final names.
    for (const value of seen.toReversed()) {
      for (const toolset of recognise(value).toolsets) {
        const { members } = new Gatherer(toolset.framework, this.#owned, value).toolset(toolset);
        for (const member of members.filter(({ match }) => !this.#listed.has(match.value)))
          this.#list(member, member.match.agent);
      }
    }
    this.#listDefined(seen);
    const parts = new Set(
      [...servers].flatMap((value) => recognise(value).openings.flatMap((opening) => opening.parts ?? [])),
    );
    for (const value of [...servers].filter((known) => !parts.has(known))) {
      for (const opening of recognise(value).openings) this.open(opening, value);
    }
  }

  inventory(): Inventory {
    return { tools: [...this.#tools.values()], open: [...this.#open.values()] };
  }

  /** What was seen, without guesses at the arguments of a function that was later run with real ones. */
  #sightings(): (Call | Dict)[] {
    const { sightings, called } = this.#run;
    const isSuperseded = ({ assuming }: (typeof sightings)[number]) =>
      assuming !== undefined && called.has(assuming);
    const confirmed = new Set(
      sightings.filter((sighting) => !isSuperseded(sighting)).map(({ value }) => value.span),
    );
    return sightings
      .filter((sighting) => !isSuperseded(sighting) || !confirmed.has(sighting.value.span))
      .map(({ value }) => value);
  }

  /** Lists what an agent is given, and returns the servers and toolkits among it. */
  #attach(value: Call | Dict): (Call | Dict)[] {
    return recognise(value).attachments.flatMap((attachment) => {
      const gathered = new Gatherer(attachment.framework, this.#owned, value).toolset(attachment);
      for (const member of gathered.members) {
        if (!attachment.isOutputFormat) this.#list(member, attachment.agent, attachment.framework.id);
        else for (const name of namesOf(member.match)) this.#markUsed(member.match, name);
      }
      for (const unknown of attachment.isOutputFormat ? [] : gathered.unknown)
        this.#openUnknown(unknown, value);
      return gathered.open;
    });
  }

  #listDefined(seen: readonly (Call | Dict)[]): void {
    const waiting = seen
      .flatMap((value) => recognise(value).tools)
      .filter(({ value }) => !this.#listed.has(value));
    // A tool with no name of its own is best called by the key that some object keeps it under.
    const fields = seen.flatMap((value) => (value.kind === "dict" ? [...value.fields] : []));
    const keys = new Map(
      waiting.length > 0
        ? fields.flatMap(([name, field]) =>
            atHand(field.value).map((known) => [known, entryOf(name, field).key as Literal] as const),
          )
        : [],
    );
    // A package's tool that the code runs itself, and gives to no agent, is only a client.
    const runDirectly = new Set(
      seen.flatMap((value) =>
        value.kind === "call" && /^_?a?(run|invoke|call|results)$/.test(value.name)
          ? optionsOf(receiverOf(value))
          : [],
      ),
    );
    for (const match of waiting.filter(
      ({ isGuess, effect, value }) => !isGuess && !(effect && runDirectly.has(value)),
    )) {
      const isNameless = match.name === undefined && !match.value.source.isPython;
      if (this.#isAbstract(match) || this.#isListedElsewhere(match)) continue;
      const key = isNameless ? keys.get(match.value) : undefined;
      this.#list({ match, key: key?.value === "tool" ? undefined : key, through: [] }, match.agent);
    }
    const names = groupByKeys(this.#tools.values(), (tool) => [`${tool.name}:${tool.file}`]);
    for (const match of waiting.filter(({ isGuess, value }) => isGuess && value.source.isSearched)) {
      const code =
        match.value.kind === "call" && match.value.decorates ? implementationOf(match.value) : undefined;
      if (!this.#talksToModel(match.value.source.path) || (code && this.#used.has(idOf(code)))) continue;
      const isNew = (name: Known) =>
        name.kind === "literal" &&
        !this.#used.has(idOf(name)) &&
        !names.has(`${String(name.value)}:${name.source.path}`);
      for (const name of namesOf(match).filter(isNew))
        this.#list({ match: { ...match, name }, through: [] }, match.agent);
    }
  }

  /** A factory may be run more than once. If one of its results is attached, the others are the same tool. */
  #isListedElsewhere(match: Match): boolean {
    const isUsed = (origin: Known) => "span" in origin && this.#used.has(idOf(origin));
    return isUsed(match.value) && (match.name === undefined || namesOf(match).every(isUsed));
  }

  /** A class that is only extended, and has no name of its own. */
  #isAbstract({ value, name }: Match): boolean {
    return (
      value.kind === "dict" &&
      value.span === value.instanceOf?.span &&
      this.#run.called.has(value.span) &&
      typeof name === "string"
    );
  }

  #markUsed({ value }: Match, name: Known): void {
    this.#listed.add(value);
    const code = implementationOf(value);
    const pieces = new Set(name.kind === "literal" ? [name] : []);
    for (const piece of pieces) for (const inner of piece.madeOf ?? []) pieces.add(inner);
    for (const origin of [value, ...pieces, ...(code ? [code] : [])]) this.#used.add(idOf(origin));
  }

  #list({ match, key, holder, through }: Member, agent?: string, attachedBy?: string): void {
    const { value, framework } = match;
    for (const written of key ? [key] : namesOf(match)) {
      this.#markUsed(match, written);
      if (key) for (const own of namesOf(match)) this.#markUsed(match, own);
      if (written.kind !== "literal") {
        if (isOutside(written) || written.kind === "dict")
          this.#openUnknown(written, value, "the name of a tool is worked out at run time");
        continue;
      }
      let name =
        (key ? undefined : framework.normalise?.(String(written.value), value.source)) ??
        String(written.value);
      const isAmended = holder?.kind === "dict" && has(holder, ...APPROVAL_FLAGS);
      let approval = isAmended ? flagOf(holder, ...APPROVAL_FLAGS) : match.approval;
      for (const toolset of through) {
        approval = (toolset.approval?.(name) ?? approval) || undefined;
        name = toolset.rename?.(name) ?? name;
      }
      const id = (framework.packages && !key) || !attachedBy ? framework.id : attachedBy;
      const effect = classify({ name, known: match.effect, ...cluesOf(value) });
      // A package's tool is one tool, however often a file makes it.
      const definition = typeof match.name === "string" ? value.source.path : idOf(value);
      this.#merge(
        {
          name,
          ...placeOf(written),
          framework: id,
          ...effect,
          approval: approval?.flag,
          approvalIsConditional: approval?.isConditional,
          agents: agent ? [agent] : [],
        },
        definition,
        idOf(written),
      );
    }
  }

  /** One row serves a tool wherever it is attached, and a name that stands for one of several definitions. */
  #merge(tool: Tool, definition: string, place: string): void {
    const [byDefinition, byPlace] = [definition, place].map(
      (id) => `${id}:${tool.name}:${tool.approval ?? ""}:${String(tool.approvalIsConditional)}`,
    ) as [string, string];
    const row = this.#rows.get(byDefinition) ?? this.#rows.get(byPlace) ?? byPlace;
    this.#rows.set(byDefinition, row).set(byPlace, row);
    const first = this.#tools.get(row) ?? tool;
    const { effect, evidence, stated } = mostHarmful([first, tool]);
    this.#tools.set(row, {
      ...first,
      effect,
      evidence,
      stated,
      agents: [...new Set([...first.agents, ...tool.agents])],
    });
  }

  #openUnknown(unknown: Gathered["unknown"][number], near: Origin, reason?: string): void {
    for (let link = unknown.kind === "dict" ? undefined : unknown; link; link = link.parent) {
      if (link.parameterOf && this.#run.called.has(link.parameterOf)) return;
      if ((link.kind === "opaque" && link.isReported) || recognise(link).openings.length > 0) return;
    }
    const opening = openingFor(unknown);
    this.open(
      { ...opening, reason: reason ?? opening.reason, at: undefined },
      [opening.at, unknown].find((at) => at?.source.isSearched && at.source === near.source) ?? near,
    );
  }

  open({ reason, key, server, at }: Opening, origin: Origin): void {
    const place = at ?? origin;
    this.#open.set(`${idOf(place)}:${key}:${JSON.stringify(server)}`, {
      ...placeOf(place),
      reason,
      key,
      ...(server && { server }),
    });
  }
}
