import { dirname, join } from "node:path";
import { isWithin } from "../../repository/paths.js";
import type { Finder } from "../../agents/finder.js";
import { MANIFESTS } from "../../agents/manifests.js";
import type { Inventory, OpenPlace, Place, Tool } from "../../agents/model.js";
import type { Search } from "../../agents/search.js";
import { actionsOf, type PlacedContract, searchContract } from "../../agents/sources.js";
import { pairUp } from "../pairing.js";

/** Within what tools are compared by name: a contract's sources, or else a package. */
export interface Scope {
  readonly id: string;
  /** For a contract's sources: what its table binds each tool to. */
  readonly actions?: ReadonlyMap<string, string | false>;
}

export type Scoped<Item> = Item & { readonly scope: Scope };

/** The tools and open places of a whole repository at one moment, each in its scope. */
export class ScopedInventory {
  readonly tools: Scoped<Tool>[] = [];
  readonly open: Scoped<OpenPlace>[] = [];
  readonly finder: Finder;
  readonly #contracts = new Set<string>();
  readonly #packages = new Map<string, Scope>();

  private constructor(finder: Finder) {
    this.finder = finder;
  }

  static async of(
    finder: Finder,
    everything: Search,
    contracts: readonly PlacedContract[],
  ): Promise<ScopedInventory> {
    const inventory = new ScopedInventory(finder);
    const claimed = new Set<string>();
    const idOf = ({ file, span }: Place) => `${file}\0${span.start}`;

    for (const placed of contracts) {
      const scope = { id: `${placed.file}\0${placed.contract.name ?? ""}`, actions: actionsOf(placed) };
      const search = searchContract(finder, placed);
      const found = await finder.find(search);
      inventory.#contracts.add(scope.id);
      inventory.#add(found, () => scope);
      for (const file of search.files) claimed.add(file);
      for (const place of [...found.tools, ...found.open]) claimed.add(idOf(place));
    }

    // The sources are evaluated again with the rest, as they may show how a tool defined elsewhere is used.
    if (everything.open.length === 0 && everything.files.every((file) => claimed.has(file))) return inventory;
    const { tools, open } = await finder.find(everything);
    const isLeft = (place: Place) => !claimed.has(place.file) && !claimed.has(idOf(place));
    inventory.#add({ agents: [], tools: tools.filter(isLeft), open: open.filter(isLeft) }, (file) =>
      inventory.#packageOf(dirname(file)),
    );
    return inventory;
  }

  /** Whether a scope of the other side exists here too. */
  has({ id, actions }: Scope): boolean {
    return actions ? this.#contracts.has(id) : this.#packageOf(id).id === id;
  }

  #add({ tools, open }: Inventory, scopeOf: (file: string) => Scope): void {
    for (const tool of tools) this.tools.push({ ...tool, scope: scopeOf(tool.file) });
    for (const place of open) this.open.push({ ...place, scope: scopeOf(place.file) });
  }

  #packageOf(folder: string): Scope {
    const known = this.#packages.get(folder);
    if (known) return known;
    const { root, view } = this.finder;
    const isPackage = () => MANIFESTS.some((name) => view.kindOf(join(folder, name)) === "file");
    const isTop = folder === root || !isWithin(root, folder);
    const scope = isTop || isPackage() ? { id: folder } : this.#packageOf(dirname(folder));
    this.#packages.set(folder, scope);
    return scope;
  }
}

export interface Inventories {
  readonly before: ScopedInventory;
  readonly after: ScopedInventory;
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
