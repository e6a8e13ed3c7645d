import { hash } from "node:crypto";
import { dirname, resolve } from "node:path";
import { carrierOf, CONTRACT_NAME, parseSource, SCRIPT, type Wrappers } from "../../carriers/index.js";
import type { Fingerprint, Imported } from "../../carriers/javascript/fingerprint.js";
import type { Script } from "../../carriers/javascript/script.js";
import type { RepositoryView } from "../../repository/view.js";

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".json"];

/** A value that is imported changes when the other file does, although its own expression does not. */
export class ImportFollower {
  readonly #scripts = new Map<string, Script | undefined>();

  constructor(
    private readonly view: RepositoryView,
    private readonly wrappers: Wrappers,
  ) {}

  /** Some code of a file, with all that it takes from the repository. Paths are left out, so files may move. */
  describe(fingerprint: Fingerprint, file: string): string {
    const parts = [fingerprint.code];
    const seen = new Map<string, number>();
    const waiting: [Imported, from: string][] = fingerprint.imports.map((imported) => [imported, file]);
    for (const [{ module, name }, from] of waiting) {
      const target = this.#resolve(module, from);
      const key = `${name} ${target ?? module}`;
      parts.push(target === undefined ? key : `${name} ${String(seen.get(key))}`);
      if (target === undefined || seen.has(key)) continue;
      seen.set(key, seen.size);
      const exported = this.#scriptAt(target)?.fingerprintOfExport(name);
      // A contract file is compared for its own sake.
      parts.push(
        exported?.code ?? (CONTRACT_NAME.test(target) ? "" : hash("sha256", this.view.read(target, "whole"))),
      );
      for (const imported of exported?.imports ?? []) waiting.push([imported, target]);
    }
    return JSON.stringify(parts);
  }

  #resolve(module: string, from: string): string | undefined {
    if (!module.startsWith(".")) return undefined;
    const path = resolve(dirname(this.view.realPath(from) ?? from), module);
    const stems = [path.replace(/\.[cm]?jsx?$/, ""), resolve(path, "index")];
    const candidates = [path, ...stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension))];
    return candidates.find((candidate) => this.view.kindOf(candidate) === "file");
  }

  #scriptAt(file: string): Script | undefined {
    if (!this.#scripts.has(file)) {
      const source =
        carrierOf(file) === SCRIPT ? parseSource(this.view.read(file), file, this.wrappers) : undefined;
      this.#scripts.set(file, source?.script);
    }
    return this.#scripts.get(file);
  }
}
