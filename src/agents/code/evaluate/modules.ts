/** Loads the repository's modules as the evaluator meets their imports. */
import { join } from "node:path";
import { MAX_BYTES } from "../../../base/source/faults.js";
import type { Span } from "../../../base/source/node.js";
import { reasonOf } from "../../../base/text/phrases.js";
import { type ImportNode, type Script, UNREADABLE } from "../ir.js";
import type { ScriptResolver } from "../javascript/resolve.js";
import { decode, type Project } from "../project.js";
import { moduleAt, type PythonModule, resolvePython } from "../python/resolve.js";
import { isPython, type ScriptReader } from "../scripts.js";
import { evaluate } from "./evaluator.js";
import { setField } from "./members.js";
import { type Host, Run } from "./run.js";
import { defer, dictAt, opaque, type Origin, type SourceFile, union, type Value } from "./values.js";

export interface ModuleOptions {
  readonly project: Project;
  readonly resolver: ScriptResolver;
  readonly read: ScriptReader;
  readonly searched: ReadonlySet<string>;
  /** Global. Finds the words that mark code as being about tools. */
  readonly toolWords: RegExp;
  readonly isFramework: (path: string) => boolean;
}

function mentionsIn(text: string, words: RegExp): (span: Span) => boolean {
  const offsets = Array.from(text.matchAll(words), (match) => match.index);
  return ({ start, end }) => {
    let [low, high] = [0, offsets.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((offsets[middle] ?? 0) < start) low = middle + 1;
      else high = middle;
    }
    return (offsets[low] ?? Infinity) < end;
  };
}

export class Modules implements Host {
  readonly run = new Run(this);
  /** Where searched files stop making sense. */
  readonly unparsed: (Origin & { readonly reason: string })[] = [];
  readonly isFramework: Host["isFramework"];
  readonly #options: ModuleOptions;
  readonly #scripts: ScriptResolver;
  readonly #searched: Set<string>;
  readonly #sources = new Map<string, SourceFile>();
  readonly #exports = new Map<string, Value>();
  readonly #imports = new Map<SourceFile, Map<ImportNode, Value>>();

  constructor(options: ModuleOptions) {
    this.#options = options;
    this.#searched = new Set(options.searched);
    this.isFramework = options.isFramework;
    this.#scripts = options.resolver;
  }

  load(node: ImportNode, source: SourceFile): Value {
    const imports = this.#imports.get(source) ?? new Map<ImportNode, Value>();
    this.#imports.set(source, imports);
    const value = imports.get(node) ?? this.#resolve(node, { source, span: node });
    imports.set(node, value);
    return value;
  }

  #resolve(node: ImportNode, origin: Origin): Value {
    const { specifier } = node;
    const { path, isPython, packages } = origin.source;
    const name = isPython ? specifier : this.#scripts.packageName(specifier, path);
    const isInstalled = this.isFramework(`${name}.`);
    if (isPython) {
      const module = resolvePython(this.#options.project, node, path, isInstalled);
      if (module) return this.#pythonModule(module, origin, node.wanted);
    } else if (!isInstalled) {
      const file = this.#scripts.resolve(specifier, path);
      if (file) return defer(() => this.exportsOf(file), this.#searched.has(file));
    }
    if (specifier.startsWith(".")) return opaque(origin);
    packages.add(name);
    return { ...opaque(origin, specifier), path: name };
  }

  #pythonModule({ file, folder }: PythonModule, origin: Origin, wanted?: string): Value {
    const { project } = this.#options;
    const submodule = (name: string) => (folder ? moduleAt(project, join(folder, name)) : undefined);
    const isCheap = [file, wanted && submodule(wanted)?.file].some(
      (path) => path && this.#searched.has(path),
    );
    return defer(() => {
      const module = file ? this.exportsOf(file) : dictAt(origin);
      if (module.kind !== "dict") return module;
      module.fallback = (name) => {
        const found = submodule(name);
        return found
          ? this.#pythonModule(found, origin)
          : module.spreads.length > 0
            ? undefined
            : opaque(origin, name);
      };
      return module;
    }, isCheap);
  }

  /** Runs a module's top level, once. In a cycle of imports, it gives what has been exported so far. */
  exportsOf(path: string): Value {
    const known = this.#exports.get(path);
    if (known) return known;
    const { script, text, problem } = this.#read(path);
    const source: SourceFile = {
      id: this.#exports.size,
      path,
      text,
      isPython: isPython(path),
      isSearched: this.#searched.has(path),
      packages: new Set(),
      mentionsTools: mentionsIn(text, this.#options.toolWords),
    };
    this.#sources.set(path, source);
    const origin = { source, span: { start: 0, end: text.length } };
    const variables = dictAt(origin);
    const exports = source.isPython ? variables : dictAt(origin);
    const module = dictAt(origin);
    if (!source.isPython) {
      setField(module, "exports", exports, origin);
      setField(variables, "module", module, origin);
      setField(variables, "exports", exports, origin);
    }
    if (script.errorAt !== undefined) {
      const place = { source, span: { start: script.errorAt, end: script.errorAt } };
      if (source.isSearched)
        this.unparsed.push({ ...place, reason: problem ?? "the file has a syntax error" });
      // What a broken file exports cannot be known.
      exports.spreads.push({ ...opaque(place), isReported: source.isSearched });
    }
    this.#exports.set(path, exports);

    const { run } = this;
    const frame = {
      run,
      source,
      scope: { variables, kind: "module" as const },
      mentionsTools: source.mentionsTools(origin.span),
      entry: [],
      returned: [],
      yielded: [],
    };
    run.enter(origin, () => script.body.forEach((statement) => evaluate(frame, statement)));
    if (source.isPython) return exports;

    // `module.exports = x` is both the module and its default export.
    const assigned = module.fields.get("exports")?.value ?? exports;
    const whole =
      assigned.kind === "union" ? union(assigned.options.filter((option) => option !== exports)) : exports;
    const isComplete = whole === exports && exports.spreads.length === 0;
    exports.fallback = (name) => (name === "default" ? whole : isComplete ? opaque(origin, name) : undefined);
    this.#exports.set(path, assigned);
    return assigned;
  }

  /** Takes one more file for searched, even if it has been run as an import. */
  search(path: string): void {
    this.#searched.add(path);
    const source = this.#sources.get(path);
    if (source) source.isSearched = true;
    else this.exportsOf(path);
  }

  #read(path: string): { script: Script; text: string; problem?: string } {
    let content: Buffer;
    try {
      content = this.#options.project.view.read(path);
    } catch (error) {
      return { script: UNREADABLE, text: "", problem: `the file cannot be read: ${reasonOf(error)}` };
    }
    if (content.length > MAX_BYTES) {
      return {
        script: UNREADABLE,
        text: "",
        problem: `the file is larger than the limit of ${MAX_BYTES / 2 ** 20} MiB`,
      };
    }
    return { script: this.#options.read(path, content), text: decode(content) };
  }
}
