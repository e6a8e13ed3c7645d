/**
 * Which packages import which. Packages that no import connects cannot give each other's agents anything, so each
 * group of them is evaluated apart. That bounds memory, and lets a diff pass over the groups that did not change.
 */
import { dirname, join } from "node:path";
import { memoized } from "../../base/memo.js";
import { ancestry, isWithin } from "../../repository/paths.js";
import type { ScriptResolver } from "./javascript/resolve.js";
import type { Project } from "./project.js";
import { modulesNamed } from "./python/resolve.js";
import { frameworkOf } from "./recognise.js";
import { isPython } from "./scripts.js";

const ENDING = /\.[cm]?[jt]sx?$/;

/** The code of one search. Paths are absolute. */
export interface Code {
  /** Those that may hold tools, and the rest. */
  readonly files: readonly string[];
  readonly others: readonly string[];
  readonly specifiersOf: (file: string) => readonly string[];
}

export class PackageGraph {
  /** By each package that has tools or imports one that may, all the packages of its group. */
  readonly groups = new Map<string, Set<string>>();
  /** For each package, those that import it. */
  readonly #importers = new Map<string, Set<string>>();

  constructor(code: Code, project: Project, resolver: ScriptResolver) {
    const withTools = new Set(code.files.map(project.packageOf));
    const scanned = new Set([...code.files, ...code.others]);
    const targetsOf = importFinder([...scanned], project, resolver);
    // An import may lead to a file that the search leaves out, whose own imports then count too.
    for (const file of scanned) {
      const importer = project.packageOf(file);
      for (const specifier of code.specifiersOf(file)) {
        const { packages, unsearched } = targetsOf(specifier, file);
        for (const target of packages) this.#add(importer, target);
        for (const target of unsearched) scanned.add(target);
      }
    }

    // A package of plain helpers joins none of those that import it.
    const active = this.withImporters(withTools);
    for (const one of active) this.groups.set(one, new Set([one]));
    for (const one of active)
      for (const importer of this.#importers.get(one) ?? []) this.#join(one, importer);
  }

  /** These packages, and all that import them at any remove. */
  withImporters(packages: Iterable<string>): Set<string> {
    const all = new Set(packages);
    for (const one of all) for (const importer of this.#importers.get(one) ?? []) all.add(importer);
    return all;
  }

  #add(importer: string, target: string): void {
    if (importer !== target)
      this.#importers.set(target, (this.#importers.get(target) ?? new Set<string>()).add(importer));
  }

  #join(one: string, other: string): void {
    const [kept, lost] = [this.groups.get(one), this.groups.get(other)];
    if (!kept || kept === lost) return;
    for (const member of lost ?? []) this.groups.set(member, kept.add(member));
  }
}

interface Targets {
  readonly packages: readonly string[];
  readonly unsearched: readonly string[];
}

/** Gives the packages that an import may lead into. A framework is never entered, even in its own repository. */
function importFinder(searched: readonly string[], project: Project, resolver: ScriptResolver) {
  const known = new Set(searched);
  const byStem = new Map(
    searched.flatMap((file) => (isPython(file) ? [] : [[file.replace(ENDING, ""), file]])),
  );
  const packages = [...new Set(searched.map(project.packageOf))];
  const pythonFolders = new Set([...new Set(searched.filter(isPython).map(dirname))].flatMap(ancestry));
  const realOf = (path: string) => project.view.realPath(path) ?? path;

  const ofFiles = (files: readonly string[]): Targets => {
    const unsearched = files.filter((file) => !known.has(file));
    return { packages: [...files, ...unsearched.map(realOf)].map(project.packageOf), unsearched };
  };
  const ofFolder = memoized((folder: string): Targets => {
    if (!pythonFolders.has(folder)) return ofFiles(project.view.list(folder).files.filter(isPython));
    const inside = packages.filter((one) => isWithin(folder, one));
    return { packages: [project.packageOf(join(folder, "__init__.py")), ...inside], unsearched: [] };
  });

  function ofPython(specifier: string, importer: string): Targets {
    const found = modulesNamed(project, specifier, importer, frameworkOf(`${specifier}.`) !== undefined).map(
      ({ file = "", folder }) => (folder === undefined ? ofFiles([file]) : ofFolder(folder)),
    );
    return {
      packages: found.flatMap((one) => one.packages),
      unsearched: found.flatMap((one) => one.unsearched),
    };
  }

  function ofScript(specifier: string, importer: string): Targets {
    // Most imports name a file of the search, which needs no look at the disk.
    const stem = specifier.startsWith(".") ? join(dirname(importer), specifier).replace(ENDING, "") : "";
    const near = byStem.get(stem) ?? byStem.get(join(stem, "index"));
    if (near !== undefined) return ofFiles([near]);
    if (frameworkOf(`${resolver.packageName(specifier, importer)}.`)) return ofFiles([]);
    return ofFiles([resolver.resolve(specifier, importer) ?? []].flat());
  }

  // The first word of a module's name will do, since its folder stands for all that is below it.
  const inPython = memoized((folder: string) =>
    memoized((specifier: string) => ofPython(specifier, join(folder, "_.py"))),
  );
  return (specifier: string, importer: string) =>
    isPython(importer)
      ? inPython(dirname(importer))(/^\.*[^.]*/.exec(specifier)?.[0] ?? "")
      : ofScript(specifier, importer);
}
