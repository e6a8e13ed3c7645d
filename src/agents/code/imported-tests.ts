/** A file is no test if the program imports it, whatever it is called. Otherwise a name could hide an agent. */
import { isTest } from "../../repository/source-files.js";
import { relativeTo } from "../../repository/paths.js";

import type { ScriptResolver } from "./javascript/resolve.js";
import type { Project } from "./project.js";
import { resolvePython } from "./python/resolve.js";
import { isPython } from "./scripts.js";

const MAY_BE_TEST = /(?<![a-z])(?:(?:conf)?test|spec)|(?:tests|mocks|fixtures|snapshots)__|e2e|cypress/i;

/** The files that look like tests, and that some of `files` import at any remove. */
export function importedTests(
  files: readonly string[],
  specifiersOf: (file: string) => readonly string[],
  project: Project,
  resolver: ScriptResolver,
): string[] {
  const all = new Set(files);
  const found = new Set<string>();

  function targetsOf(specifier: string, importer: string): (string | undefined)[] {
    if (!isPython(importer)) return [resolver.resolve(specifier, importer)];
    // `from tests import agent`, and `from . import test_agent`.
    const others = specifiersOf(importer);
    const names = [
      specifier,
      ...others.flatMap((other) => [`${specifier}.${other}`, other.replace(/[^.]$/, "$&.") + specifier]),
    ];
    return names.map((name) => resolvePython(project, { specifier: name }, importer, false)?.file);
  }

  for (const importer of all) {
    const isFound = found.has(importer);
    for (const specifier of specifiersOf(importer).filter((one) => isFound || MAY_BE_TEST.test(one))) {
      for (const target of targetsOf(specifier, importer)) {
        if (target === undefined || all.has(target) || !isTest(relativeTo(project.root, target))) continue;
        all.add(target);
        found.add(target);
      }
    }
  }
  return [...found];
}
