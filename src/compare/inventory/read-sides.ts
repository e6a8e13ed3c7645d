/** Reads the agents of both sides. In a large repository, it reads only those that the change can affect. */
import { isCodingAgentFile } from "../../agents/coding/registry.js";
import { Finder } from "../../agents/finder.js";
import { isCode, type Search } from "../../agents/search.js";
import { contractsWithSources } from "../../agents/sources.js";
import { contractSearchOf } from "../../check/workspace/discover.js";
import type { Workspace } from "../../check/workspace/workspace.js";
import type { Sides } from "../../repository/sides.js";
import type { RepositoryView } from "../../repository/view.js";
import { type Inventories, type Plan, planOf, ScopedInventory } from "./scopes.js";
import { inOneOnly, type Touched, touchedBy } from "./touched.js";

/** With fewer files of code than this, reading all takes a moment, and the report can count every tool. */
const LARGE_REPOSITORY = 200;

type Side = "before" | "after";
type BothSides<Value> = Readonly<Record<Side, Value>>;

export class SideReader {
  /** For another search of the new side. What that reads is not read again. */
  readonly view: RepositoryView;
  readonly #finders: BothSides<Finder>;
  readonly #searches: BothSides<Search>;
  /** Absent if all is compared. */
  readonly #touched: Touched | undefined;
  readonly #readsCode: boolean;

  constructor(sides: Sides, largeFrom = LARGE_REPOSITORY) {
    const { root, before, after, isUnchanged } = sides;
    const finder = new Finder(after, root);
    this.#finders = { before: new Finder(before, root, { finder, isUnchanged }), after: finder };
    const current = finder.search(["."], root);
    const touched = current.files.filter(isCode).length < largeFrom ? undefined : touchedBy(sides);
    const old = touched?.keepsLayout ? current : this.#finders.before.search(["."], root);
    this.#searches = { before: old, after: current };
    this.#touched = touched && {
      ...touched,
      files: [...touched.files, ...inOneOnly(old.files, current.files)],
    };
    this.#readsCode = !this.#touched || this.#touched.files.length + this.#touched.folderNamers.length > 0;
    this.view = this.#readsCode ? finder.sharedView() : after;
  }

  /** The contracts of each side say which tools are bound. */
  async read(workspaces: BothSides<Workspace>): Promise<Inventories> {
    const [after, before] = [
      this.#planOf("after", workspaces.after),
      this.#planOf("before", workspaces.before),
    ];
    const isWanted = await this.#wantedIn(before, after);
    return {
      after: await ScopedInventory.of(after, isWanted),
      before: await ScopedInventory.of(before, isWanted),
      isPartial: !after.everything.files.every(isWanted),
    };
  }

  #planOf(side: Side, workspace: Workspace): Plan {
    const [finder, search] = [this.#finders[side], this.#searches[side]];
    const contracts = this.#readsCode
      ? contractsWithSources(finder, search.files, contractSearchOf(workspace))
      : [];
    return planOf(finder, search, contracts);
  }

  /** A coding agent's settings can name any file, and any code can name a file of servers. */
  async #wantedIn(before: Plan, after: Plan): Promise<(file: string) => boolean> {
    if (!this.#touched) return () => true;
    if (!this.#readsCode) return isCodingAgentFile;
    const isAffected = (await import("./affected.js")).affectedBy(this.#touched, before, after);
    return (file) => !isCode(file) || isCodingAgentFile(file) || isAffected(file);
  }
}
