import { basename, dirname } from "node:path";
import { memoized } from "../../base/memo.js";
import { quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { contentsOf } from "../../carriers/contents.js";
import { carrierOf, parseSource, SCRIPT, type Wrappers } from "../../carriers/index.js";
import { worthParsing } from "../../check/workspace/discover.js";
import { filesLoadedBy } from "../../check/workspace/loaded-contracts.js";
import type { Workspace } from "../../check/workspace/workspace.js";
import { readNamed } from "../../repository/files.js";
import { relativeTo } from "../../repository/paths.js";
import type { RepositoryView } from "../../repository/view.js";
import { ScriptResolver } from "../../agents/code/javascript/resolve.js";
import { Project } from "../../agents/code/project.js";
import { leftOutBelow } from "../../agents/left-out.js";
import type { OtherFiles, ParsedFile } from "../documents.js";

/** The contracts on one side of a change. Paths are absolute, and each file is parsed at most once. */
export class Side {
  /** Whether a file may hold a contract, as far as can be told without parsing it. */
  readonly isWorthParsing: (file: string) => boolean;
  /** One sentence for each file that could not be read. */
  readonly failures: string[] = [];

  readonly #project: Project;
  readonly #resolver: ScriptResolver;
  #scripts: readonly { readonly file: string; readonly text: string }[] | undefined;

  constructor(
    readonly view: RepositoryView,
    private readonly root: string,
    readonly workspace: Workspace,
    private readonly wrappers: Wrappers,
  ) {
    this.isWorthParsing = memoized(worthParsing(wrappers, view));
    this.#project = new Project(view, root);
    this.#resolver = new ScriptResolver(this.#project, { takesAnyFile: true });
  }

  has(file: string): boolean {
    return this.view.kindOf(file) === "file";
  }

  read(file: string): Buffer {
    return readNamed(this.nameOf(file), () => this.view.read(file, "whole"));
  }

  nameOf(file: string): string {
    return relativeTo(this.workspace.cwd, file);
  }

  /** Nothing, if this side lacks the file or it cannot hold a contract. */
  parsed(file: string): ParsedFile | undefined {
    return this.has(file) && this.isWorthParsing(file) ? this.#open(file) : undefined;
  }

  holdsContracts(file: string): boolean {
    const parsed = this.parsed(file);
    return parsed !== undefined && contentsOf(parsed.source) === "contracts";
  }

  readonly #open = memoized((file: string): ParsedFile | undefined => {
    try {
      const source = parseSource(this.view.read(file), file, this.wrappers);
      return { file: this.nameOf(file), source, others: source.script && this.#othersOf(this.#real(file)) };
    } catch (error) {
      this.failures.push(`cannot read ${quote(this.nameOf(file))}: ${reasonOf(error)}`);
      return undefined;
    }
  });

  #real(file: string): string {
    return this.view.realPath(file) ?? file;
  }

  #resolve(module: string, importer: string): string | undefined {
    const target = this.#resolver.resolve(module, importer);
    return target && this.#real(target);
  }

  #othersOf(script: string): OtherFiles {
    return {
      imported: memoized((module: string) => {
        const target = this.#resolve(module, script);
        if (target === undefined) return undefined;
        const parsed = carrierOf(target) && this.#open(target);
        return parsed?.source.faults.length === 0 ? parsed : this.read(target);
      }),
      loaded: (path) =>
        filesLoadedBy(script, this.root, path)
          .filter(this.#project.isFile)
          .flatMap((file) => this.#open(this.#real(file)) ?? []),
      callsOf: memoized((name: string) => this.#callsOf(name, script)),
    };
  }

  /** A named import may come by way of other files, so any from the repository counts. A default one may not. */
  #callsOf(name: string, script: string): ReturnType<OtherFiles["callsOf"]> {
    const isLeftOut = leftOutBelow(this.root, this.view, this.root);
    this.#scripts ??= this.#project
      .files()
      .filter(
        (file) =>
          carrierOf(file) === SCRIPT && SCRIPT.isSearched(relativeTo(this.root, file), false, isLeftOut),
      )
      .map((file) => ({ file, text: this.#project.textOf(file) }));
    const stem = basename(script).replace(/\.\w+$/, "");
    const clues = [name, `/${stem}`, ...(stem === "index" ? [`/${basename(dirname(script))}`] : [])];
    return this.#scripts
      .filter(({ text }) => clues.some((clue) => text.includes(clue)))
      .flatMap(({ file }) => {
        const parsed = this.#open(file);
        const calls = (parsed?.source.script?.importedCalls() ?? []).filter((call) =>
          call.name === "default"
            ? this.#resolve(call.module, file) === script
            : call.name === name && this.#resolve(call.module, file) !== undefined,
        );
        return parsed ? calls.map(({ args }) => ({ parsed, args })) : [];
      });
  }
}
