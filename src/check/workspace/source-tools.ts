import { dirname } from "node:path";
import { Lines } from "../../base/source/lines.js";
import { groupByKeys } from "../../base/group.js";
import type { Span } from "../../base/source/node.js";
import { relativeTo } from "../../repository/paths.js";
import type { RepositoryView } from "../../repository/view.js";
import { Finder } from "../../agents/finder.js";
import { isDataFile } from "../../agents/data/index.js";
import type { OpenPlace, Place } from "../../agents/model.js";
import { rootOfSources, searchSources, sourcesOf } from "../../agents/sources.js";
import type { Examined } from "../examine.js";
import type { SourceText, SourceTools } from "../rule.js";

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

    const texts = new Map<string, SourceText>();
    for (const [file, places] of groupByKeys<Place | OpenPlace>([...tools, ...open], (place) => [
      place.file,
    ])) {
      const text = withoutSecrets(file, finder.textOf(file), places);
      texts.set(file, {
        file: relativeTo(this.cwd, file) || ".",
        text,
        comments: await finder.suppressionCommentsIn(file),
      });
    }
    const placed = <Item extends Place>({ file, span, ...rest }: Item) => ({
      ...rest,
      in: { source: texts.get(file) ?? { file, text: "", comments: [] }, span },
    });
    return {
      tools: tools.map(placed),
      open: open.map(placed),
      unmatched: new Map(search.unmatched.map(({ path, reason }) => [path, reason])),
    };
  }
}

/**
 * A finding shows its line, on which a server's settings or a workflow may have a secret. So this blanks all of
 * a data file but the names, and in code a server's line from its first string on. Every offset stays the same.
 */
function withoutSecrets(file: string, text: string, places: readonly (Place | OpenPlace)[]): string {
  const blank = (part: string) => part.replace(/[^\r\n]+/g, (run) => " ".repeat(run.length));
  if (isDataFile(file)) {
    const names = places.map(({ span }) => span);
    return edited(text, names, (name) => name, blank);
  }
  const lines = new Lines(text);
  const serverLines = places.flatMap((place) =>
    "server" in place && place.server ? lines.lineAt(place.span.start) : [],
  );
  const spans = serverLines.map((line) => ({ start: lines.startOf(line), end: lines.endOf(line) }));
  const cut = (line: string) => line.replace(/["'`].*/s, (rest) => `…${blank(rest.slice(1))}`);
  return edited(text, spans, cut, (code) => code);
}

/** Applies one edit to the spans, and another to all that lies between them. */
function edited(
  text: string,
  spans: readonly Span[],
  inside: (part: string) => string,
  between: (part: string) => string,
): string {
  let [result, position] = ["", 0];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start < position) continue;
    result += between(text.slice(position, start)) + inside(text.slice(start, end));
    position = end;
  }
  return result + between(text.slice(position));
}
