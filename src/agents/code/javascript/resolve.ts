/** Finds the file that an import means, as TypeScript and bundlers do. Packages are never entered. */
import { basename, dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { isMap } from "../../../base/data.js";
import type { Project } from "../project.js";

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"];
const MAX_EXTENDS = 10;

interface Aliases {
  readonly baseUrl?: string;
  /** Patterns with at most one `*`, and the folder that their targets start from. */
  readonly paths?: { readonly patterns: Record<string, unknown>; readonly folder: string };
}

/** Every string in a value of `exports`, `imports` or `paths`, whatever its conditions. */
const targetsOf = (value: unknown): string[] =>
  typeof value === "string"
    ? [value]
    : isMap(value) || Array.isArray(value)
      ? Object.values(value).flatMap(targetsOf)
      : [];

/** The targets of the patterns that match, the longest pattern first. */
function substitute(patterns: unknown, specifier: string): string[] {
  return Object.entries(isMap(patterns) ? patterns : {})
    .sort(([left], [right]) => right.length - left.length)
    .flatMap(([pattern, targets]) => {
      const [prefix = "", suffix] = pattern.split("*");
      if (suffix === undefined) return pattern === specifier ? targetsOf(targets) : [];
      if (!specifier.startsWith(prefix) || !specifier.endsWith(suffix)) return [];
      const middle = specifier.slice(prefix.length, specifier.length - suffix.length);
      return targetsOf(targets).map((target) => target.replace("*", () => middle));
    });
}

export class ScriptResolver {
  readonly #project: Project;
  readonly #takesAnyFile: boolean;
  readonly #json = new Map<string, Record<string, unknown>>();
  #workspaces: Map<unknown, string> | undefined;

  /** With `takesAnyFile`, an import may also lead to what only a bundler can load, such as YAML. */
  constructor(project: Project, { takesAnyFile = false } = {}) {
    this.#project = project;
    this.#takesAnyFile = takesAnyFile;
  }

  resolve(specifier: string, importer: string): string | undefined {
    const folder = dirname(importer);
    if (specifier.startsWith(".")) return this.#fileAt(resolve(folder, specifier));
    if (specifier.startsWith("node:")) return undefined;
    for (const path of this.#candidates(specifier, folder)) {
      const file = this.#fileAt(path);
      if (file) return file;
    }
    return undefined;
  }

  *#candidates(specifier: string, folder: string): Generator<string> {
    const config =
      this.#project.nearest(folder, "tsconfig.json") ?? this.#project.nearest(folder, "jsconfig.json");
    const { baseUrl, paths } = config ? this.#aliasesOf(config) : {};
    if (paths)
      yield* substitute(paths.patterns, specifier).map((target) => resolve(baseUrl ?? paths.folder, target));
    if (baseUrl) yield resolve(baseUrl, specifier);

    const manifest = this.#project.nearest(folder, "package.json");
    if (!manifest) return;
    const { imports, dependencies, devDependencies } = this.#read(manifest);
    yield* substitute(imports, specifier).map((target) => resolve(dirname(manifest), target));
    // Frameworks such as Nuxt and Vite set these up outside tsconfig.json.
    const aliased = /^[@~]\/(.*)/.exec(specifier)?.[1];
    if (aliased) yield* ["src", "."].map((base) => resolve(dirname(manifest), base, aliased));

    const [, name = "", rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(specifier) ?? [];
    const versions = [dependencies, devDependencies].flatMap((list) =>
      isMap(list) ? targetsOf(list[name]) : [],
    );
    if (versions.some((version) => /^(workspace:|file:|link:|\*$)/.test(version)))
      yield* this.#inWorkspace(name, rest);
  }

  /** A package of the same repository. What it exports is often built, so its source is tried too. */
  *#inWorkspace(name: string, rest: string): Generator<string> {
    this.#workspaces ??= new Map(
      this.#project
        .files()
        .filter((file) => basename(file) === "package.json")
        .map((file) => [this.#read(file).name, file]),
    );
    const manifest = this.#workspaces.get(name);
    if (!manifest) return;
    const { exports, main } = this.#read(manifest);
    const declared = [
      ...substitute(exports, `.${rest}`),
      ...(rest ? [] : targetsOf(typeof exports === "string" ? exports : main)),
    ];
    const sources = declared.map((target) =>
      target.replace(/^(\.\/)?(dist|build|lib)\/(src\/)?/, "src/").replace(/\.d\.ts$/, ""),
    );
    yield* [...sources, `src${rest}`, ...declared, `.${rest}`].map((target) =>
      resolve(dirname(manifest), target),
    );
  }

  #fileAt(path: string): string | undefined {
    if (/\.json$/.test(path)) return this.#project.isFile(path) ? path : undefined;
    // TypeScript imports `a.ts` as `a.js`.
    const stem = path.replace(/\.[cm]?[jt]sx?$/, "");
    const files = [
      ...EXTENSIONS.map((extension) => stem + extension),
      ...EXTENSIONS.map((extension) => join(path, `index${extension}`)),
      ...(this.#takesAnyFile ? [path, `${path}.json`] : []),
    ];
    return (stem === path ? files : [path, ...files]).find((file) => this.#project.isFile(file));
  }

  #aliasesOf(config: string, depth = 0): Aliases {
    const { extends: parents, compilerOptions } = this.#read(config);
    const folder = dirname(config);
    const inherited = targetsOf(depth < MAX_EXTENDS ? parents : [])
      .filter((parent) => parent.startsWith("."))
      .slice(-2)
      .map((parent) => this.#aliasesOf(resolve(folder, parent.replace(/(\.json)?$/, ".json")), depth + 1));
    const { baseUrl, paths } = isMap(compilerOptions) ? compilerOptions : {};
    return {
      baseUrl:
        typeof baseUrl === "string"
          ? resolve(folder, baseUrl)
          : inherited.findLast((parent) => parent.baseUrl)?.baseUrl,
      paths: isMap(paths) ? { patterns: paths, folder } : inherited.findLast((parent) => parent.paths)?.paths,
    };
  }

  #read(file: string): Record<string, unknown> {
    let data = this.#json.get(file);
    if (!data) {
      const parsed: unknown = parse(this.#project.textOf(file), [], { allowTrailingComma: true });
      this.#json.set(file, (data = isMap(parsed) ? parsed : {}));
    }
    return data;
  }
}
