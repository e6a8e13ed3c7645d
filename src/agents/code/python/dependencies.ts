/** The packages that a Python project installs from folders of its own repository. */
import { dirname, join, resolve } from "node:path";
import { isList, isMap, valueAt } from "../../../base/data.js";
import { parseToml } from "../../data/toml.js";
import type { Project } from "../project.js";

/** `-e ../kit`, `./kit[all]`, and `kit @ file:///${PROJECT_ROOT}/kit` or `kit @ {root:uri}/kit` of PDM and Hatch. */
const LOCAL_REQUIREMENT =
  /(?:\$\{PROJECT_ROOT\}\/|\{root:uri\}\/|^(?:-e|--editable)[ =]+(?:file:)?|(?:^|file:)(?=\.))([^\s#;[]+)/;

const pathIn = (requirement: string) => LOCAL_REQUIREMENT.exec(requirement)?.[1] ?? [];

/** uv, Poetry and Pipenv write `kit = { path = "../kit" }`, each under tables of its own. */
function pathsIn(value: unknown): string[] {
  if (isList(value))
    return value.flatMap((item) => (typeof item === "string" ? pathIn(item) : pathsIn(item)));
  if (!isMap(value)) return [];
  return typeof value.path === "string" ? [value.path] : Object.values(value).flatMap(pathsIn);
}

function declaredIn(project: Project, folder: string): string[] {
  const textOf = (name: string) => project.textOf(join(folder, name));
  const [pyproject, pipfile] = ["pyproject.toml", "Pipfile"].map(
    (name) => parseToml(textOf(name)).documents[0]?.value,
  );
  const members = [valueAt(pyproject, ["tool", "uv", "workspace", "members"])].flat();
  const paths = pathsIn([pyproject, pipfile, textOf("requirements.txt").split("\n")]);
  const isPackage = (path: string) =>
    ["pyproject.toml", "setup.py"].some((name) => project.isFile(join(path, name)));
  return [
    ...project.membersOf(folder, members, ["pyproject.toml"]).map((manifest) => dirname(manifest)),
    ...paths.map((path) => resolve(folder, path)).filter(isPackage),
  ];
}

const known = new WeakMap<Project, Map<string, string[]>>();

/** The folders of the packages that the manifests in a folder name by a path, or as members of a workspace. */
export function localDependencies(project: Project, folder: string): string[] {
  const byFolder = known.get(project) ?? new Map<string, string[]>();
  const folders = byFolder.get(folder) ?? declaredIn(project, folder);
  known.set(project, byFolder.set(folder, folders));
  return folders;
}
