import type { Finder } from "../../agents/finder.js";

import type { Agent, Inventory, OpenPlace, Place, Tool } from "../../agents/model.js";
import type { Search } from "../../agents/search.js";
import { actionsOf, type PlacedContract, searchContract } from "../../agents/sources.js";
import { escapeRegExp } from "../../base/text/escape.js";
import { pairUp } from "../pairing.js";

/** Within what tools are compared by name: a contract's sources, or else a package. */
export interface Scope {
  readonly id: string;
  /** For a contract's sources: what its table binds each tool to. */
  readonly actions?: ReadonlyMap<string, string | false>;
}

export type Scoped<Item> = Item & { readonly scope: Scope };

/** Each search makes nodes of its own, so a node is known by its place and by what tells it from others there. */
export function idOf(node: Agent | Tool | OpenPlace): string {
  const name = "key" in node ? `${node.key}\0${JSON.stringify(node.server ?? null)}` : node.name;
  return `${node.file}\0${node.span.start}\0${name}`;
}

/** What there is to read on one side. */
export interface Plan {
  readonly finder: Finder;
  readonly everything: Search;
  readonly contracts: readonly { readonly placed: PlacedContract; readonly search: Search }[];
}

export function planOf(finder: Finder, repository: Search, placed: readonly PlacedContract[]): Plan {
  const contracts = placed.map((one) => ({ placed: one, search: searchContract(finder, one) }));
  // A contract may name sources that a search of the repository leaves out.
  const searches = contracts.map(({ search }) => search);
  const files = [...new Set([repository, ...searches].flatMap((search) => search.files))];
  const named = new Set(searches.flatMap((search) => [...search.named]));
  return { finder, everything: { ...repository, files, named }, contracts };
}

const SETTINGS = /\.(?:ya?ml|toml)$/i;

/** The graph of a whole repository at one moment, with each node in its scope. */
export class ScopedInventory {
  /** An agent's scope is always its package, as a contract binds only tools. */
  agents: readonly Scoped<Agent>[] = [];
  /** These have no tools, and are compared by their permissions. */
  codingAgents: readonly Agent[] = [];
  readonly tools: Scoped<Tool>[] = [];
  readonly open: Scoped<OpenPlace>[] = [];
  readonly finder: Finder;
  readonly #files: readonly string[];
  readonly #contracts = new Set<string>();

  private constructor(finder: Finder, files: readonly string[]) {
    this.finder = finder;
    this.#files = files;
  }

  /** Reads the files that are wanted. The others still count where a name is looked for. */
  static async of(
    { finder, everything, contracts }: Plan,
    isWanted: (file: string) => boolean,
  ): Promise<ScopedInventory> {
    const find = (search: Search) =>
      finder.find({ ...search, files: search.files.filter(isWanted) }, { withOptions: true });
    const inventory = new ScopedInventory(finder, everything.files);
    const whole = await find(everything);
    const claimed = new Set<string>();
    const placeOf = ({ file, span }: Place) => `${file}\0${span.start}`;

    for (const { placed, search } of contracts) {
      const scope = { id: `${placed.file}\0${placed.contract.name ?? ""}`, actions: actionsOf(placed) };
      const found = search.files.length === everything.files.length ? whole : await find(search);
      inventory.#contracts.add(scope.id);
      inventory.#add(found, () => scope);
      for (const place of [...found.tools, ...found.open]) claimed.add(placeOf(place));
    }

    const isLeft = (place: Place) => !claimed.has(placeOf(place));
    const packageOf = (file: string) => ({ id: finder.project.packageOf(file) });
    inventory.#add({ tools: whole.tools.filter(isLeft), open: whole.open.filter(isLeft) }, packageOf);
    inventory.codingAgents = whole.agents.filter(({ permissions }) => permissions);
    inventory.agents = whole.agents
      .filter(({ permissions }) => !permissions)
      .map((agent) => ({ ...agent, scope: packageOf(agent.file) }));
    return inventory;
  }

  /** Those of some names that stand as a word in code, in settings or in a contract. */
  namesInUse(names: readonly string[], where?: "in code"): Set<string> {
    const found = new Set<string>();
    if (names.length === 0) return found;
    const { view, root } = this.finder;
    // In `mcp__shop__refund`, two underscores part words.
    const pattern = new RegExp(
      `(?<![a-zA-Z\\d]_?)(?:${names.map(escapeRegExp).join("|")})(?!_?[a-zA-Z\\d])`,
      "g",
    );
    const others = where ? [] : view.list(root).files.filter((file) => SETTINGS.test(file));
    for (const file of [...this.#files, ...others].filter((one) => view.kindOf(one) === "file"))
      for (const name of view.read(file, "whole").toString().match(pattern) ?? []) found.add(name);
    return found;
  }

  /** Whether a scope of the other side exists here too. */
  has({ id, actions }: Scope): boolean {
    return actions ? this.#contracts.has(id) : this.finder.project.packageAt(id) === id;
  }

  #add({ tools, open }: Omit<Inventory, "agents">, scopeOf: (file: string) => Scope): void {
    for (const tool of tools) this.tools.push({ ...tool, scope: scopeOf(tool.file) });
    for (const place of open) this.open.push({ ...place, scope: scopeOf(place.file) });
  }
}

export interface Inventories {
  readonly before: ScopedInventory;
  readonly after: ScopedInventory;
  /** Whether files that the change cannot affect were passed over. */
  readonly isPartial: boolean;
}

/**
 * Pairs what has the same name in the same scope, trying the `closer` keys first. What is left may have
 * changed scope only because `sources` changed, or because a package or a contract came, went or moved.
 */
export function pairInScopes<Item extends { readonly scope: Scope; readonly file: string }>(
  { before, after }: Inventories,
  [old, current]: readonly [readonly Item[], readonly Item[]],
  nameOf: (item: Item) => string,
  closer: readonly ((item: Item) => string)[] = [],
) {
  const isOld = new Set(old);
  const inScope = (item: Item) => `${item.scope.id}\0${nameOf(item)}`;
  return pairUp(old, current, [
    ...closer.map((keyOf) => (item: Item) => `${inScope(item)}\0${keyOf(item)}`),
    inScope,
    (item) => `${item.file}\0${nameOf(item)}`,
    (item) => (isOld.has(item) || !before.has(item.scope) ? nameOf(item) : undefined),
    (item) => (!isOld.has(item) || !after.has(item.scope) ? nameOf(item) : undefined),
  ]);
}
