/** Finds the module that an import means. `sys.path` cannot be known, so the usual layouts are tried. */
import { dirname, join } from "node:path";
import type { Project } from "../project.js";
import { localDependencies } from "./dependencies.js";

/** A module's file, and the folder of its submodules. A namespace package has no file. */
export interface PythonModule {
  readonly file?: string;
  readonly folder?: string;
}

export function moduleAt(project: Project, path: string): PythonModule | undefined {
  const initializer = join(path, "__init__.py");
  if (project.isFile(initializer)) return { file: initializer, folder: path };
  if (project.isFile(`${path}.py`)) return { file: `${path}.py` };
  return project.isFolder(path) ? { folder: path } : undefined;
}

/**
 * `isInstalled` says that a package of this name is likely, as with `agents` and `mcp`. A folder of the same
 * name then wins only where Python itself would take it.
 */
export function resolvePython(
  project: Project,
  { specifier, wanted }: { readonly specifier: string; readonly wanted?: string },
  importer: string,
  isInstalled: boolean,
): PythonModule | undefined {
  return modulesNamed(project, specifier, importer, isInstalled).find(
    ({ file, folder }) =>
      specifier.startsWith(".") ||
      // A mere folder is a match only if it holds what is asked for.
      (file !== importer && (file ?? (wanted && folder && moduleAt(project, join(folder, wanted))))),
  );
}

/** Every module that an import may mean, the likeliest first. */
export function modulesNamed(
  project: Project,
  specifier: string,
  importer: string,
  isInstalled: boolean,
): PythonModule[] {
  const [, dots = "", name = ""] = /^(\.*)(.*)/s.exec(specifier) ?? [];
  const roots = dots
    ? [join(dirname(importer), "../".repeat(dots.length - 1))]
    : searchPathOf(project, importer, isInstalled);
  return roots.flatMap((root) => moduleAt(project, join(root, ...name.split("."), ".")) ?? []);
}

function searchPathOf(project: Project, importer: string, isInstalled: boolean): string[] {
  const folders = project.foldersAbove(importer);
  const isPackage = (folder: string) => project.isFile(join(folder, "__init__.py"));
  const roots = folders.filter((folder) => !isPackage(folder));
  const installed = isInstalled ? [] : roots.flatMap((folder) => localDependencies(project, folder));
  const guesses = isInstalled
    ? []
    : [
        ...folders.filter(isPackage),
        ...[...roots, ...installed].map((folder) => join(folder, "src")),
        ...installed,
      ];
  return [...roots, ...guesses];
}
