/** Turns what the evaluator saw into tools and open places: first what agents are given, then what is only defined. */
import { type Inventory, MCP_CLIENTS, type OpenPlace } from "../model.js";
import { implementationOf } from "./clues.js";
import type { Run, Sighting } from "./evaluate/run.js";
import {
  type Call,
  type Dict,
  type Known,
  type Literal,
  literalAt,
  NOTHING,
  optionsOf,
  type Origin,
} from "./evaluate/values.js";
import type { Opening } from "./framework.js";
import { Unpacker, type Member } from "./unpacker.js";
import { computed, isRunDirectly, openingFor } from "./external.js";
import { type Match, recognise } from "./recognise.js";
import { idOf, namesOf, placeOf, ToolIndex } from "./tool-index.js";

type Seen = Sighting["value"];

/** What was seen, without guesses at the arguments of a function that was later run with real ones. */
function confirmed({ sightings: all, called }: Run): Seen[] {
  const sightings = all.filter(({ value, entry }) => value.source.isSearched || entry?.source.isSearched);
  const isSuperseded = ({ entry }: Sighting) => entry !== undefined && called.has(entry.span);
  const places = new Set(
    sightings.filter((sighting) => !isSuperseded(sighting)).map(({ value }) => value.span),
  );
  return sightings
    .filter((sighting) => !isSuperseded(sighting) || !places.has(sighting.value.span))
    .map(({ value }) => value);
}

type Agent = import("../model.js").Tool["agents"][number];

export class GraphBuilder {
  readonly #run: Run;
  readonly #talksToModel: (file: string) => boolean;
  readonly #index = new ToolIndex();
  readonly #open = new Map<string, OpenPlace>();
  readonly #owned = new Map<Known, Match[]>();
  /** Calls that bring tools from outside. One may stand in a file that is only imported. */
  readonly #servers = new Set<Call | Dict>();

  constructor(run: Run, talksToModel: (file: string) => boolean) {
    this.#run = run;
    this.#talksToModel = talksToModel;
  }

  build(): void {
    const seen = confirmed(this.#run);
    const recognised: Seen[] = [];
    const note = (value: Seen) => {
      const { tools, toolsets, attachments, openings } = recognise(value);
      if (tools.length + toolsets.length + attachments.length > 0) recognised.push(value);
      if (openings.length > 0) this.#servers.add(value);
      for (const match of tools)
        for (const owner of optionsOf(match.owner ?? NOTHING)) this.#own(owner, match);
    };
    for (const value of seen) this.#run.inspect(value, () => note(value));
    this.#each(recognised, (value) => this.#attach(value));
    // The outermost toolset comes last, and has the final names.
    this.#each(recognised.toReversed(), (value) => this.#listToolsets(value));
    this.#listDefined(recognised, seen);
    this.#listGuesses(recognised);

    const parts = new Set(
      [...this.#servers].flatMap((value) =>
        recognise(value).openings.flatMap((opening) => opening.parts ?? []),
      ),
    );
    for (const value of this.#servers) {
      for (const opening of parts.has(value) ? [] : recognise(value).openings)
        this.open(opening, opening.at ?? value);
    }
  }

  open({ reason, key, server }: Opening, at: Origin): void {
    // One helper may start several servers. They differ in what is known of them.
    const settings = [server?.command, server?.url, ...(server?.args ?? [])].filter(
      (text) => text && text !== "?",
    );
    this.#open.set(`${idOf(at)}:${key}:${settings.join(" ")}`, {
      ...placeOf(at),
      reason,
      key,
      ...(server && { server }),
    });
  }

  inventory(): Inventory {
    return { agents: [], tools: this.#index.tools, open: [...this.#open.values()] };
  }

  /** Looking into a value may run code, so each has a budget. */
  #each(values: readonly Seen[], visit: (value: Seen) => void): void {
    for (const value of values) this.#run.inspect(value, () => visit(value));
  }

  #own(owner: Known, match: Match): void {
    const owned = this.#owned.get(owner);
    if (owned) owned.push(match);
    else this.#owned.set(owner, [match]);
  }

  /** Lists a tool that was in no agent's list, though it may be declared on one. */
  #listAlone(member: Member): void {
    const { agent } = member.match;
    this.#list(member, agent ? { name: agent } : undefined);
  }

  #list(member: Member, agent?: Agent, attachedBy?: string): void {
    for (const hidden of this.#index.add(member, agent, attachedBy)) {
      this.#openUnknown(hidden, member.match.value, "the name of a tool is worked out at run time");
    }
  }

  #attach(value: Seen): void {
    for (const attachment of recognise(value).attachments) {
      const { members, unknown, open } = new Unpacker(attachment.framework, this.#owned, value).toolset(
        attachment,
      );
      if (attachment.isOutputFormat) {
        for (const { match } of members) this.#index.account(match);
        continue;
      }
      const { agent: name, framework, granted = [] } = attachment;
      const agent = name ? { name, at: name === MCP_CLIENTS ? undefined : placeOf(value) } : undefined;
      for (const member of members) this.#list(member, agent, framework.id);
      for (const tool of granted) this.#list({ match: { ...tool, framework, value }, through: [] }, agent);
      // list(REGISTRY.values()), where whatever fills the registry was not seen
      const isDerived = (known: Known) =>
        known.kind === "list" && known.items.some(({ kind }) => kind === "spread");
      if (
        members.length + unknown.length + open.length === 0 &&
        optionsOf(attachment.tools).some(isDerived)
      ) {
        this.open(computed(), value);
      }
      for (const part of unknown) this.#openUnknown(part, value);
      for (const server of open) this.#servers.add(server);
    }
  }

  /** A toolset that no agent is seen to get. */
  #listToolsets(value: Seen): void {
    for (const toolset of recognise(value).toolsets) {
      const { members } = new Unpacker(toolset.framework, this.#owned, value).toolset(toolset);
      for (const member of members.filter(({ match }) => !this.#index.has(match))) this.#listAlone(member);
    }
  }

  /** The tools that a value defines, if none of them is listed yet. */
  #unlistedIn(value: Seen, isGuess: boolean): Match[] {
    return this.#index.has({ value })
      ? []
      : recognise(value).tools.filter((match) => Boolean(match.isGuess) === isGuess);
  }

  /** What is plainly defined counts, even if no agent is seen to get it. */
  #listDefined(recognised: readonly Seen[], seen: readonly Seen[]): void {
    const waiting = recognised.filter((value) => this.#unlistedIn(value, false).length > 0);
    if (waiting.length === 0) return;
    /** A tool with no name of its own is best called by the key that some object keeps it under. */
    const keys = new Map<Known, Literal>();
    for (const value of seen) {
      for (const [name, field] of value.kind === "dict" ? value.fields : []) {
        const held = field.value.kind === "deferred" ? field.value.value : field.value;
        for (const part of held?.kind === "dict" ? held.spreads : [held]) {
          if (part?.kind === "call" && name !== "tool") keys.set(part, literalAt(field.key, name));
        }
      }
    }
    this.#each(waiting, (value) => {
      for (const match of this.#unlistedIn(value, false)) {
        if (
          (value.kind === "call" && !implementationOf(value) && isRunDirectly(value)) ||
          this.#isAbstract(match) ||
          this.#isListedAlready(match)
        )
          continue;
        const isNameless = match.name === undefined && !value.source.isPython;
        this.#listAlone({ match, key: isNameless ? keys.get(value) : undefined, through: [] });
      }
    });
  }

  /** What only has the shape of a tool counts if no other tool accounts for it. */
  #listGuesses(recognised: readonly Seen[]): void {
    const guesses = recognised.filter((value) => this.#unlistedIn(value, true).length > 0);
    if (guesses.length === 0) return;
    const names = new Set(this.#index.tools.map((tool) => `${tool.name}:${tool.file}`));
    const isNew = (name: Known) =>
      name.kind === "literal" &&
      name.source.isSearched &&
      !this.#index.accountsFor(name) &&
      !names.has(`${String(name.value)}:${name.source.path}`);
    this.#each(guesses, (value) => {
      for (const match of this.#unlistedIn(value, true)) {
        const decorated = value.kind === "call" && value.decorates && implementationOf(value);
        if (decorated && this.#index.accountsFor(decorated)) continue;
        if (match.needsModel && !this.#talksToModel(value.source.path)) continue;
        for (const name of namesOf(match).filter(isNew))
          this.#listAlone({ match: { ...match, name }, through: [] });
      }
    });
  }

  /** A factory may be run more than once. If one of its results is listed, the others are the same tool. */
  #isListedAlready(match: Match): boolean {
    const { accountsFor } = this.#index;
    return accountsFor(match.value) && (match.name === undefined || namesOf(match).every(accountsFor));
  }

  /** A class that is only extended, and has no name of its own. */
  #isAbstract({ value, name }: Match): boolean {
    const isAssumed = value.kind === "dict" && value.span === value.instanceOf?.span;
    return isAssumed && this.#run.called.has(value.span) && typeof name === "string";
  }

  #openUnknown(unknown: Known, near: Origin, reason?: string): void {
    if (unknown.kind !== "opaque" && unknown.kind !== "call" && unknown.kind !== "dict") return;
    for (let link = unknown.kind === "dict" ? undefined : unknown; link; link = link.parent) {
      if (link.parameterOf && this.#run.called.has(link.parameterOf)) return;
      if (link.kind === "opaque" && link.isReported) return;
      if (link.kind === "call" && recognise(link).openings.length > 0) return void this.#servers.add(link);
    }
    const opening = openingFor(unknown);
    const at = [opening.at, unknown].find((origin) => origin?.source === near.source) ?? near;
    this.open(reason ? computed(reason) : opening, at);
  }
}
