import { workingOn } from "../base/progress.js";
import { MAX_BYTES } from "../base/source/faults.js";
import type { Comment } from "../base/source/node.js";
import { reasonOf } from "../base/text/phrases.js";
import { isWithin, relativeTo } from "../repository/paths.js";
import type { RepositoryView } from "../repository/view.js";
import { withoutCopies } from "./catalogues.js";
import { importedTests } from "./code/imported-tests.js";
import { commentsIn, type Look, lookAtCode, toolsInCode } from "./code/index.js";
import { ScriptResolver } from "./code/javascript/resolve.js";
import { Project } from "./code/project.js";
import type { Code } from "./code/package-graph.js";
import { bundleMayHoldTools, isBundle, isWide, narrowed } from "./code/unparsed.js";
import { codingAgentsIn } from "./coding/index.js";
import { isCodingAgentFile } from "./coding/registry.js";
import { isDataFile, mayHoldTools as dataMayHoldTools, toolsInData } from "./data/index.js";
import { outsideLink, unreadable } from "./data/unread.js";
import { type Inventory, merged, type OpenPlace, type Place, UNPARSED } from "./model.js";
import { isCode, isSearchable, type Search, search } from "./search.js";

/** How many files `findsAny` tries first. Each batch is twice the last. */
const FIRST_BATCH = 64;

/** The other side of a diff. What it has learnt of an unchanged file holds here too. */
interface Twin {
  readonly finder: Finder;
  readonly isUnchanged: (file: string) => boolean;
}

/** Finds tools in one view of a repository. It remembers what it reads, so make a new one for each run. */
export class Finder {
  readonly root: string;
  /** Gives the same buffer each time, which lets the evaluators keep what they parsed from it. */
  readonly view: RepositoryView;
  readonly project: Project;
  readonly resolver: ScriptResolver;
  readonly #source: RepositoryView;
  readonly #twin: Twin | undefined;
  readonly #contents = new Map<string, Buffer>();
  /** For each file that was read. The content of those that hold no tools is let go, as they are many. */
  readonly #looks = new Map<string, Look>();

  constructor(view: RepositoryView, root: string, twin?: Twin) {
    this.root = root;
    this.#source = view;
    this.#twin = twin;
    this.view = {
      list: (folder) => view.list(folder),
      kindOf: (path) => view.kindOf(path),
      realPath: (path) => view.realPath(path),
      read: (file, extent) => (extent ? view.read(file, extent) : this.#read(file)),
    };
    this.project = new Project(this.view, root);
    this.resolver = new ScriptResolver(this.project);
  }

  search(paths: readonly string[], from: string): Search {
    return search(paths, from, this.view, this.root);
  }

  /** The graph of what the files define, in the order of their places. Only a diff needs the options in code, which take time. */
  async find(given: Search, { withOptions = false, withReach = true } = {}): Promise<Inventory> {
    const search = this.#withImportedTests(given);
    const { files, open: unread } = this.#candidatesIn(search);

    const inData = merged([
      { open: [...search.open, ...unread] },
      ...(await Promise.all(files.filter(isDataFile).map((file) => toolsInData(file, this.#read(file))))),
    ]);
    const inCode = await toolsInCode(
      { ...this.#codeIn(search, files), withOptions, withReach },
      this.project,
      this.resolver,
    );
    const { agents, tools, open } = withoutCopies(inData, inCode, this.project.packageOf);
    const coding = await codingAgentsIn(search.files.filter(isCodingAgentFile).sort(), this.view, this.root);
    // A file of settings may hold servers too, and is then read twice.
    const told = new Set(open.filter(({ isUnread }) => isUnread).map(({ file }) => file));
    return {
      agents: [...agents, ...coding.agents].sort(byPlace),
      tools: tools.toSorted(byPlace),
      open: [...open, ...coding.open.filter(({ file }) => !told.has(file))].sort(byPlace),
    };
  }

  /** The code of a search, from which the graph of its packages is made. */
  codeIn(given: Search): Code {
    const search = this.#withImportedTests(given);
    return this.#codeIn(search, this.#candidatesIn(search).files);
  }

  #withImportedTests(search: Search): Search {
    const tests = importedTests(search.files.filter(isCode), this.#specifiersOf, this.project, this.resolver);
    return { ...search, files: [...search.files, ...tests.filter(isCode)] };
  }

  readonly #specifiersOf = (file: string) => this.#lookIfRead(file)?.specifiers ?? [];

  #codeIn({ files }: Search, candidates: readonly string[]): Code {
    return {
      files: candidates.filter((file) => !isDataFile(file)),
      others: files.filter((file) => isCode(file) && this.#lookIfRead(file)?.mayHoldTools === false).sort(),
      specifiersOf: this.#specifiersOf,
    };
  }

  /** Whether there is any tool or open place. It stops soon after the first, which in a large project is far sooner. */
  async findsAny(search: Search): Promise<boolean> {
    for (
      let start = 0, size = FIRST_BATCH;
      start === 0 || start < search.files.length;
      start += size, size *= 2
    ) {
      const { tools, open } = await this.find(
        { ...search, files: search.files.slice(start, start + size) },
        { withReach: false },
      );
      if (tools.length + open.length > 0) return true;
    }
    return false;
  }

  /** The files that are worth parsing, each under one name, and an open place for each that cannot be read. */
  #candidatesIn({ files, named }: Search): { files: string[]; open: OpenPlace[] } {
    const open: OpenPlace[] = [];
    const realRoot = this.view.realPath(this.root) ?? this.root;
    const byRealPath = new Map<string, string>();
    // What the evaluator sees first may decide a name or a place, so the order is fixed.
    for (const file of files.toSorted()) {
      try {
        if (!(isCode(file) || isDataFile(file)) || !this.mayHoldTools(file)) continue;
        const content = this.#read(file);
        const isBundled = !named.has(file) && isBundle(relativeTo(this.root, file), content);
        if (isBundled && !bundleMayHoldTools(narrowed(this.#whole(file, content)))) continue;
        const real = this.view.realPath(file) ?? file;
        if (!named.has(file) && isWithin(this.root, file) && !isWithin(realRoot, real))
          open.push(outsideLink(file));
        else if (!isDataFile(file) && isWide(content))
          open.push(unreadable(file, "the file is not UTF-8 text", UNPARSED));
        else if (isBundled)
          open.push(unreadable(file, "the file is minified or bundled, and may declare tools", UNPARSED));
        else if (real === file || !byRealPath.has(real)) byRealPath.set(real, file);
      } catch (error) {
        open.push(unreadable(file, `the file cannot be read: ${reasonOf(error)}`));
      }
    }
    return { files: [...byRealPath.values()], open };
  }

  /** The text that a place's span points into. A folder, or a file that cannot be read, has none. */
  textOf(file: string): string {
    const content = this.#contents.get(file);
    return content ? new TextDecoder().decode(content) : "";
  }

  /** The comments of code or settings that have been read, if any of them can be a suppression. */
  async suppressionCommentsIn(file: string): Promise<Comment[]> {
    const content = this.#contents.get(file);
    if (!content || !/aclint-disable/i.test(content.toString("latin1"))) return [];
    if (isCode(file)) return commentsIn(file, content);
    return isCodingAgentFile(file) ? commentLinesIn(this.textOf(file)) : [];
  }

  /** A quick look at a file's text. It throws if the file cannot be read. */
  mayHoldTools(file: string): boolean {
    return this.#lookOf(file).mayHoldTools;
  }

  #lookOf(file: string): Look {
    const twin = this.#twinFor(file);
    if (twin) return twin.#lookOf(file);
    return this.#looks.get(file) ?? this.#lookAt(file, this.#contents.get(file) ?? this.#source.read(file));
  }

  /** A file that cannot be read has its open place already, or is no part of the search. */
  #lookIfRead(file: string): Look | undefined {
    try {
      return this.#lookOf(file);
    } catch {
      return undefined;
    }
  }

  /** The view, for another search of the same files. What that reads, this finder need not read again. */
  sharedView(): RepositoryView {
    const read: RepositoryView["read"] = (file, extent) => {
      const content = this.#source.read(file, extent);
      if (!extent && !this.#looks.has(file) && isSearchable(file)) this.#lookAt(file, content);
      return content;
    };
    return { ...this.view, read };
  }

  #lookAt(file: string, content: Buffer): Look {
    workingOn(file);
    const whole = this.#whole(file, content);
    const look = isDataFile(file)
      ? { mayHoldTools: dataMayHoldTools(file, whole), specifiers: [] }
      : lookAtCode(file, narrowed(whole));
    this.#looks.set(file, look);
    if (look.mayHoldTools && !this.#contents.has(file)) this.#contents.set(file, content);
    return look;
  }

  /** What lies past the limit is never parsed, but it decides whether the file is an open place. */
  #whole(file: string, content: Buffer): Buffer {
    return content.length > MAX_BYTES ? this.#source.read(file, "whole") : content;
  }

  #read(file: string): Buffer {
    const twin = this.#twinFor(file);
    const content = this.#contents.get(file) ?? (twin ? twin.#read(file) : this.#source.read(file));
    this.#contents.set(file, content);
    return content;
  }

  #twinFor(file: string): Finder | undefined {
    return this.#twin?.isUnchanged(file) ? this.#twin.finder : undefined;
  }
}

/** In YAML, TOML and JSON alike, a comment that has a line to itself. */
const commentLinesIn = (text: string): Comment[] =>
  Array.from(
    text.matchAll(/^([ \t]*)(?:#|\/\/)(.*)/gm),
    ({ 0: line, 1: margin = "", 2: comment = "", index }) => ({
      text: comment,
      span: { start: index + margin.length, end: index + line.length },
    }),
  );

const byPlace = (a: Place, b: Place) =>
  a.file === b.file ? a.span.start - b.span.start : a.file < b.file ? -1 : 1;
