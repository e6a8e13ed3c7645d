import { quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { contentsOf } from "../../carriers/contents.js";
import { parseSource, type Wrappers } from "../../carriers/index.js";
import { worthParsing } from "../../check/workspace/discover.js";
import type { Workspace } from "../../check/workspace/workspace.js";
import { readNamed } from "../../repository/files.js";
import { relativeTo } from "../../repository/paths.js";
import type { RepositoryView } from "../../repository/view.js";
import type { ParsedFile } from "../documents.js";
import { ImportFollower } from "./imported-code.js";

/** The contracts on one side of a change. Paths are absolute, and each file is parsed at most once. */
export class Side {
  /** Whether a file may hold a contract, as far as can be told without parsing it. */
  readonly isWorthParsing: (file: string) => boolean;
  /** One sentence for each file that could not be read. */
  readonly failures: string[] = [];
  readonly #parsed = new Map<string, ParsedFile | undefined>();
  readonly #imports: ImportFollower;

  constructor(
    readonly view: RepositoryView,
    readonly workspace: Workspace,
    private readonly wrappers: Wrappers,
  ) {
    this.isWorthParsing = worthParsing(wrappers, view);
    this.#imports = new ImportFollower(view, wrappers);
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
    if (!this.#parsed.has(file)) this.#parsed.set(file, this.#parse(file));
    return this.#parsed.get(file);
  }

  holdsContracts(file: string): boolean {
    const parsed = this.parsed(file);
    return parsed !== undefined && contentsOf(parsed.source) === "contracts";
  }

  #parse(file: string): ParsedFile | undefined {
    if (!this.has(file) || !this.isWorthParsing(file)) return undefined;
    try {
      return {
        file: this.nameOf(file),
        source: parseSource(this.view.read(file), file, this.wrappers),
        withImports: (fingerprint) => this.#imports.describe(fingerprint, file),
      };
    } catch (error) {
      this.failures.push(`cannot read ${quote(this.nameOf(file))}: ${reasonOf(error)}`);
      return undefined;
    }
  }
}
