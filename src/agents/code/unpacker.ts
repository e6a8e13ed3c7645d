/** Takes apart whatever an agent is given as its tools: lists, objects, wrappers, toolsets and plain functions. */
import { branchesOf, eachNow } from "./evaluate/branches.js";
import { spend } from "./evaluate/budget.js";
import { elementsOf, entriesOf, option, stringsOf } from "./evaluate/members.js";
import { and, TRUE } from "./evaluate/predicates.js";
import { chainOf, isExternal, NOTHING, optionsOf, undecorated } from "./evaluate/values.js";
import type { Call, Dict, Known, Literal, Opaque, Origin, Predicate, Value } from "./evaluate/values.js";
import { isSingleTool } from "./external.js";
import { isRemoteServer } from "./mcp-servers.js";
import { type Framework, resultOf, type Toolset } from "./framework.js";
import { entryTool, frameworkOf, libraryTool, type Match, type Matched, recognise } from "./recognise.js";

/** How something comes to be in an agent's list. */
export interface Route {
  /** What must be met for it to be there. */
  readonly met: Predicate;
  /** The toolsets and wrappers that it passed through, from the innermost. */
  readonly through: readonly Matched<Toolset>[];
}

export const DIRECT: Route = { met: TRUE, through: [] };

export interface Member extends Route {
  readonly match: Match;
  /** The key that names it, where the framework goes by keys. */
  readonly key?: Literal;
  /** What stands under that key, which may add to the tool: `{ ...peek, needsApproval: true }`. */
  readonly holder?: Known;
}

export interface Unpacked {
  readonly members: Member[];
  /** Parts that cannot be known, and that no open place stands for yet. */
  readonly unknown: (Route & { readonly value: Opaque | Call | Dict })[];
  /** Servers and toolkits, each of which is an open place of its own. */
  readonly open: (Route & { readonly value: Call | Dict })[];
}

/** The tools that were declared on a server or a toolset, as with `@toolset.tool`. */
export type Owned = ReadonlyMap<Known, readonly Member[]>;

const empty = (): Unpacked => ({ members: [], unknown: [], open: [] });

const isEmpty = ({ members, open }: Unpacked) => members.length + open.length === 0;

export class Unpacker {
  readonly #framework: Framework;
  readonly #owned: Owned;
  readonly #at: Origin;
  /** What is being taken apart now, so that a value that holds itself ends. */
  readonly #path = new Set<Known>();
  readonly #done = new Map<Known, Unpacked>();

  constructor(framework: Framework, owned: Owned, at: Origin) {
    this.#framework = framework;
    this.#owned = owned;
    this.#at = at;
  }

  toolset(toolset: Matched<Toolset>, into = empty()): Unpacked {
    const inner = empty();
    if (toolset.isKeyed) this.#keyed(resultOf(toolset.tools), inner);
    else this.#unpack(toolset.tools, inner, toolset);
    return absorb(into, inner, { met: TRUE, through: [toolset] });
  }

  #unpack(value: Value, into: Unpacked, toolset?: Toolset): Unpacked {
    for (const [known, met] of branchesOf(value)) {
      if (this.#path.has(known)) continue;
      this.#path.add(known);
      const found = this.#done.get(known) ?? this.#known(known, toolset);
      if (isExternal(known) && known.added && !this.#done.has(known))
        this.#unpack(known.added, found, toolset);
      this.#done.set(known, found);
      this.#path.delete(known);
      absorb(into, found, { met, through: [] });
    }
    return into;
  }

  #known(known: Known, toolset?: Toolset): Unpacked {
    const into = empty();
    const { tools, toolsets, openings } = recognise(known);
    for (const match of tools) into.members.push({ match, ...DIRECT });
    for (const member of this.#owned.get(known) ?? []) into.members.push(member);
    for (const inner of toolsets) this.toolset(inner, into);
    if (openings.length > 0) into.open.push({ value: known as Call | Dict, ...DIRECT });
    if (!isEmpty(into) || toolsets.length > 0) return into;

    const add = (match: Omit<Match, "framework">) =>
      into.members.push({ match: { framework: this.#framework, ...match }, ...DIRECT });
    if (known.kind === "dict" && isRemoteServer(known))
      return { ...into, unknown: [{ value: known, ...DIRECT }] };
    const hosted = entryTool(known);
    if (hosted) return { ...into, members: [{ match: hosted, ...DIRECT }] };
    switch (known.kind) {
      case "list":
        for (const element of elementsOf(known, this.#at)) this.#unpack(element, into, toolset);
        break;
      case "literal": {
        const definition = typeof known.value === "string" && toolset?.builtIn?.(known.value);
        if (definition) add({ name: known, ...definition, value: known });
        break;
      }
      case "function":
        // In Python a plain function is a tool. In JavaScript it gives the tools when asked.
        if (known.source.isPython && known.node.name) add({ value: known });
        else this.#unpack(resultOf(known), into, toolset);
        break;
      case "class": {
        const [match] = recognise(optionsOf(known.instantiate(undefined, known))[0] ?? known).tools;
        add(match ?? { value: known });
        break;
      }
      case "dict":
        this.#object(known, into);
        break;
      default:
        this.#external(known, into);
    }
    return into;
  }

  /** An amended copy of a tool, a tool with a name, or something that holds tools. */
  #object(object: Dict, into: Unpacked): void {
    const name = option(object, "name");
    const amended = object.fields.has("name") && !object.instanceOf ? empty() : this.#among(object.spreads);
    if (amended.members.length > 0)
      absorb(into, { ...amended, members: amended.members.map((item) => ({ holder: object, ...item })) });
    else if (name !== NOTHING)
      into.members.push({ match: { framework: this.#framework, name, value: object }, ...DIRECT });
    else if (!object.instanceOf)
      for (const entry of entriesOf(object)) this.#entry(entry.key, entry.value, into);
    else {
      const held = this.#among(Array.from(object.fields.values(), (field) => field.value));
      absorb(into, isEmpty(held) ? { ...held, unknown: [{ value: object, ...DIRECT }] } : held);
    }
  }

  /** In an object of tools, the key names only those that have no name of their own. */
  #entry(key: Value, value: Value, into: Unpacked): void {
    const found = this.#unpack(value, empty());
    const [name] = stringsOf(key);
    const named = (item: Member) =>
      item.match.value.kind === "call" && item.match.name === undefined ? { key: name, ...item } : item;
    absorb(into, { ...found, members: found.members.map(named) });
  }

  /** What some values hold, leaving out those that hold no tool, such as a wrapper's options. */
  #among(values: readonly Value[]): Unpacked {
    const into = empty();
    for (const [known, met] of values.flatMap((value) => branchesOf(value))) {
      if (known.kind === "function" && !(known.source.isPython && known.node.name)) continue;
      if (
        known.kind === "class" ||
        (known.kind === "dict" && known.instanceOf && recognise(known).tools.length === 0)
      )
        continue;
      const found = this.#unpack(known, empty());
      // Outside a list, a mere `name` does not make an object a tool, and nor does a capital make a class one.
      const isFirm = ({ match }: Member) =>
        known.kind === "list" || match.value.kind === "function" || recognise(match.value).tools.length > 0;
      const maySupply = isExternal(known) && /tools/i.test(known.name);
      if (maySupply || found.open.length > 0 || found.members.some(isFirm))
        absorb(into, found, { met, through: [] });
    }
    return into;
  }

  #external(value: Opaque | Call, into: Unpacked): void {
    // `client.tools()` and `peek.bind(...)` stand for what they are called on.
    for (const link of chainOf(value).slice(1)) {
      const { tools, toolsets, openings } = recognise(link);
      if (tools.length + toolsets.length + openings.length > 0) return void this.#unpack(link, into);
    }
    const ready = value.kind === "opaque" ? libraryTool(value) : undefined;
    if (ready) return void into.members.push({ match: ready, ...DIRECT });
    if (value.kind === "call") {
      const keywords = [...(value.keywords?.fields ?? [])].filter(([name]) =>
        /^(tools?|func|fn|function|function_declarations)$/.test(name),
      );
      const found = this.#among(
        value.decorates ? undecorated(value) : [...value.args, ...keywords.map(([, field]) => field.value)],
      );
      // A package's wrapper may be what asks for approval.
      const wrapper = { tools: NOTHING, settings: NOTHING, implied: { wrapper: value.parent ?? NOTHING } };
      const through =
        value.decorates || value.path === "" ? [] : [{ ...wrapper, framework: this.#framework, call: value }];
      if (!isEmpty(found)) return void absorb(into, found, { met: TRUE, through });
    }
    if (isSingleTool(value)) {
      const name = option(value, "name");
      const framework = frameworkOf(value.path) ?? this.#framework;
      into.members.push({
        match: { framework, value, name: name === NOTHING ? value.name : name, positional: [] },
        ...DIRECT,
      });
    } else into.unknown.push({ value, ...DIRECT });
  }

  #keyed(value: Value, all: Unpacked): void {
    for (const [known, met] of branchesOf(value)) {
      const into = empty();
      if (known.kind !== "dict") this.#keyedExternal(known, into);
      if (known.kind === "call" && known.keywords) this.#keyed(known.keywords, into);
      for (const entry of known.kind === "dict" ? entriesOf(known) : []) {
        for (const key of optionsOf(entry.key)) {
          if (key.kind === "literal") this.#named(key, entry.value, into);
          else if (key.kind === "opaque" && key.name === "" && key.parent?.span === key.span)
            this.#keyed(
              eachNow(entry.value, () => key.parent ?? NOTHING),
              into,
            );
          else if (isExternal(key)) this.#unnamed(key, entry.value, into);
        }
      }
      absorb(all, into, { met, through: [] });
    }
  }

  /** Under a key that cannot be known, a tool keeps its own name if it has one. */
  #unnamed(key: Opaque | Call, value: Value, into: Unpacked): void {
    const { members } = this.#unpack(value, empty());
    if (members.length === 0) into.unknown.push({ value: key, ...DIRECT });
    for (const item of members)
      into.members.push(item.match.name ? item : { ...item, match: { ...item.match, name: key } });
  }

  /** A wrapper around a whole object of tools keeps their keys. */
  #keyedExternal(known: Known, into: Unpacked): void {
    const isObjectOfTools = (value: Value) =>
      optionsOf(value).some(({ kind }) => kind === "dict") && this.#among([value]).members.length > 0;
    const objects =
      known.kind === "call" && recognise(known).tools.length === 0 ? known.args.filter(isObjectOfTools) : [];
    if (this.#path.has(known)) return;
    if (objects.length > 0) {
      this.#path.add(known);
      for (const object of objects) this.#keyed(object, into);
      this.#path.delete(known);
    } else if (
      isExternal(known) &&
      isSingleTool(known) &&
      !chainOf(known).some((link) => recognise(link).openings.length > 0)
    )
      into.unknown.push({ value: known, ...DIRECT });
    else this.#unpack(known, into);
  }

  /** Whatever stands under a key is a tool, even if nothing else of it can be read. */
  #named(key: Literal, value: Value, into: Unpacked): void {
    for (const [known, met] of branchesOf(value)) {
      if (!("span" in known) || known.kind === "literal") continue;
      const isBare =
        known.kind === "dict" && (known.fields.has("description") || known.fields.has("inputSchema"));
      const { members } = isBare && known.spreads.length === 0 ? empty() : this.#among([known]);
      const bare: Member = { match: { framework: this.#framework, value: known }, ...DIRECT };
      for (const item of members.length > 0 ? members : [bare])
        into.members.push({ ...item, key, holder: known, met: and(met, item.met) });
    }
  }
}

function absorb(into: Unpacked, { members, unknown, open }: Unpacked, { met, through } = DIRECT): Unpacked {
  spend(1 + members.length + unknown.length + open.length);
  const routed = <Item extends Route>(item: Item): Item =>
    met === TRUE && through.length === 0
      ? item
      : { ...item, met: and(met, item.met), through: [...item.through, ...through] };
  for (const item of members) into.members.push(routed(item));
  for (const item of unknown) into.unknown.push(routed(item));
  for (const item of open) into.open.push(routed(item));
  return into;
}
