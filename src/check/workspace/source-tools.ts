import { dirname } from "node:path";
import type { RepositoryView } from "../../repository/view.js";
import { Finder } from "../../agents/finder.js";
import type { Place } from "../../agents/model.js";
import { rootOfSources, searchSources, sourcesOf } from "../../agents/sources.js";
import type { Examined } from "../examine.js";
import type { SourceTools } from "../rule.js";
import { codePlaces } from "./code-places.js";

/** Finds the tools in contracts' `sources`, for the rules. Contracts that share a file share its reading. */
export class SourceReader {
  readonly #finders = new Map<string, Finder>();

  constructor(
    private readonly view: RepositoryView,
    private readonly cwd: string,
  ) {}

  /** `path` is the absolute path of the examined file. */
  async addTo(examined: Examined, path: string): Promise<Examined> {
    const documents = [];
    for (const document of examined.documents) {
      const patterns = sourcesOf(document.input);
      const canRead = patterns.length > 0 && !document.unknown.has("table");
      documents.push(
        canRead ? { ...document, sources: await this.#read(patterns, dirname(path)) } : document,
      );
    }
    return { ...examined, documents };
  }

  async #read(patterns: readonly string[], folder: string): Promise<SourceTools> {
    const root = rootOfSources(patterns, folder, this.cwd, this.view);
    const finder = this.#finders.get(root) ?? new Finder(this.view, root);
    this.#finders.set(root, finder);
    const search = searchSources(finder, patterns, folder);
    const { tools, open } = await finder.find(search);

    const placeOf = await codePlaces([...tools, ...open], finder, this.cwd);
    const placed = <Item extends Place>({ file, span, ...rest }: Item) => ({
      ...rest,
      in: placeOf({ file, span }),
    });
    return {
      tools: tools.map(placed),
      open: open.map(placed),
      unmatched: new Map(search.unmatched.map(({ path, reason }) => [path, reason])),
    };
  }
}
