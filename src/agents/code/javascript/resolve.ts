/** Finds the file that an import means, as TypeScript and bundlers do. Packages are never entered. */
import { dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { isMap, valueAt } from "../../../base/data.js";
import { memoized } from "../../../base/memo.js";
import { isWithin } from "../../../repository/paths.js";
import type { Project } from "../project.js";
import { IMPORT_MAPS, parseManifest } from "./manifests.js";
import { plainName, splitSpecifier } from "./specifiers.js";
import { Workspaces } from "./workspaces.js";

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"];
const DEPENDENCIES = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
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

const longestFirst = (patterns: unknown) =>
  Object.entries(isMap(patterns) ? patterns : {}).sort(([left], [right]) => right.length - left.length);

/** The targets of the patterns that match, the longest pattern first. */
function substitute(patterns: unknown, specifier: string): string[] {
  return longestFirst(patterns).flatMap(([pattern, targets]) => {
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
  readonly #read = memoized((file: string) => parseManifest(this.#project.textOf(file)));
  readonly #importMapsFrom: (folder: string) => readonly string[];
  readonly #importsOf = memoized((config: string) => longestFirst(this.#read(config).imports));
  readonly #workspaces: Workspaces;
  readonly #aliases = memoized((config: string) => this.#aliasesOf(config));
  /** A configuration's references, each with the folders that it includes. */
  readonly #references = memoized((config: string) =>
    targetsOf(this.#read(config).references).map((path) => {
      const file = resolve(dirname(config), path, path.endsWith(".json") ? "" : "tsconfig.json");
      const { include, files } = this.#read(file);
      const globs = targetsOf([include ?? (files ? [] : "."), files]);
      return { file, folders: globs.map((glob) => resolve(dirname(file), picomatch.scan(glob).base)) };
    }),
  );
  readonly #fileAt = memoized((path: string) => this.#findFileAt(path));

  /** With `takesAnyFile`, an import may also lead to what only a bundler can load, such as YAML. */
  constructor(project: Project, { takesAnyFile = false } = {}) {
    this.#project = project;
    this.#takesAnyFile = takesAnyFile;
    this.#importMapsFrom = project.upwards((folder) => this.#importMapsIn(folder));
    this.#workspaces = new Workspaces(project, this.#read);
  }

  resolve(specifier: string, importer: string): string | undefined {
    if (specifier.startsWith(".")) return this.#fileAt(resolve(dirname(importer), specifier));
    if (specifier.startsWith("node:")) return undefined;
    for (const path of this.#candidates(specifier, importer)) {
      const file = this.#fileAt(path);
      if (file) return file;
    }
    return undefined;
  }

  /** The plain name of the package that an import means, through any alias such as `"sdk": "npm:ai@6"`. */
  packageName(specifier: string, importer: string): string {
    if (specifier.startsWith(".")) return specifier;
    const { name, rest } = splitSpecifier(specifier);
    const version = this.#dependency(name, importer)?.version;
    const alias =
      this.#mapped(specifier, importer)?.target ?? (version?.startsWith("npm:") && version + rest);
    return plainName(alias && /^\w+:/.test(alias) ? alias : specifier);
  }

  *#candidates(specifier: string, importer: string): Generator<string> {
    const mapped = this.#mapped(specifier, importer);
    if (mapped?.target.startsWith(".")) yield resolve(mapped.folder, mapped.target);

    const folder = dirname(importer);
    const config =
      this.#project.nearest(folder, "tsconfig.json") ?? this.#project.nearest(folder, "jsconfig.json");
    for (const file of config ? this.#configsFor(importer, config) : []) {
      const { baseUrl, paths } = this.#aliases(file);
      if (paths)
        yield* substitute(paths.patterns, specifier).map((target) =>
          resolve(baseUrl ?? paths.folder, target),
        );
      if (baseUrl) yield resolve(baseUrl, specifier);
    }

    const manifest = this.#project.nearest(folder, "package.json");
    if (manifest) {
      const { imports } = this.#read(manifest);
      yield* substitute(imports, specifier).map((target) => resolve(dirname(manifest), target));
      // Frameworks such as Nuxt and Vite set these up outside tsconfig.json.
      const aliased = /^[@~]\/(.*)/.exec(specifier)?.[1];
      if (aliased) yield* ["src", "."].map((base) => resolve(dirname(manifest), base, aliased));
    }

    const { name, rest } = splitSpecifier(this.packageName(specifier, importer));
    const sibling = this.#siblingNamed(name, importer);
    if (sibling) yield* this.#inPackage(sibling, rest);
  }

  /** What Deno's import maps make of a specifier. A member of a workspace also has the map of its root. */
  #mapped(specifier: string, importer: string): { target: string; folder: string } | undefined {
    for (const config of this.#importMapsFrom(dirname(importer))) {
      const [key, target] =
        this.#importsOf(config).find(
          ([prefix]) =>
            specifier.startsWith(prefix) &&
            (prefix.endsWith("/") || (specifier[prefix.length] ?? "/") === "/"),
        ) ?? [];
      if (key && typeof target === "string")
        return { target: target + specifier.slice(key.length), folder: dirname(config) };
    }
    return undefined;
  }

  #importMapsIn(folder: string): string[] {
    return IMPORT_MAPS.map((name) => join(folder, name))
      .filter(this.#project.isFile)
      .flatMap((file) => [file, ...targetsOf(this.#read(file).importMap).map((map) => resolve(folder, map))]);
  }

  /** A tsconfig.json, and those among its references that include a file. Others have aliases of their own. */
  #configsFor(importer: string, nearest: string): Set<string> {
    const configs = new Set([nearest]);
    for (const config of configs) {
      for (const { file, folders } of this.#references(config))
        if (folders.some((folder) => isWithin(folder, importer))) configs.add(file);
    }
    return configs;
  }

  /** How the importer's own package asks for another. */
  #dependency(name: string, importer: string): { version: string; manifest: string } | undefined {
    const manifest = this.#project.nearest(dirname(importer), "package.json");
    if (!manifest) return undefined;
    const version = DEPENDENCIES.map((list) => valueAt(this.#read(manifest), [list, name])).find(
      (one) => typeof one === "string",
    );
    return version === undefined ? undefined : { version, manifest };
  }

  /** The manifest of a package of the same repository. A workspace links its members, whatever range asks for one. */
  #siblingNamed(name: string, importer: string): string | undefined {
    const { version = "", manifest = "" } = this.#dependency(name, importer) ?? {};
    const path = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(version)?.[1];
    const linked = path && resolve(dirname(manifest), path, "package.json");
    if (linked && this.#project.isFile(linked)) return linked;
    const sibling =
      this.#workspaces.member(name, importer) ??
      (/^(workspace:|file:|link:|\*$)/.test(version) ? this.#workspaces.named(name) : undefined);
    // An example may be named after the package that it shows.
    return sibling === manifest ? undefined : sibling;
  }

  /** What a package exports is often built, so its source is tried too. */
  *#inPackage(manifest: string, rest: string): Generator<string> {
    const { exports, main } = this.#read(manifest);
    const hasSubpaths = isMap(exports) && Object.keys(exports).some((key) => key.startsWith("."));
    const declared = [
      ...substitute(hasSubpaths ? exports : { ".": exports }, `.${rest}`),
      ...(rest ? [] : targetsOf(main)),
    ];
    const sources = declared.map((target) =>
      target.replace(/^(\.\/)?(dist|build|lib)\/(src\/)?/, "src/").replace(/\.d\.ts$/, ""),
    );
    yield* [...sources, `src${rest}`, ...declared, `.${rest}`].map((target) =>
      resolve(dirname(manifest), target),
    );
  }

  #findFileAt(path: string): string | undefined {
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
}
