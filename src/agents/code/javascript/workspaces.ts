/** The packages that a workspace of npm, Yarn, pnpm, Bun or Deno links to each other. */
import { basename, dirname, join } from "node:path";
import { type Data, isMap, valueAt } from "../../../base/data.js";
import { parseYaml } from "../../../base/source/yaml.js";
import type { Project } from "../project.js";
import { DENO_CONFIGS, PNPM_WORKSPACE } from "./manifests.js";

const MANIFESTS = ["package.json", ...DENO_CONFIGS];

export class Workspaces {
  readonly #project: Project;
  readonly #read: (file: string) => Data;
  /** The members of each workspace in a folder or above it. */
  readonly #membersFrom: (folder: string) => readonly Map<unknown, string>[];
  #all: Map<unknown, string> | undefined;

  constructor(project: Project, read: (file: string) => Data) {
    this.#project = project;
    this.#read = read;
    this.#membersFrom = project.upwards((folder) => {
      const members = project.membersOf(folder, this.#globsIn(folder), MANIFESTS);
      return members.length > 0 ? [this.#byName(members)] : [];
    });
  }

  /** The manifest of a package in a workspace around a file. */
  member(name: string, importer: string): string | undefined {
    return this.#membersFrom(dirname(importer))
      .find((members) => members.has(name))
      ?.get(name);
  }

  /** The manifest of a package anywhere in the repository. */
  named(name: string): string | undefined {
    this.#all ??= this.#byName(this.#project.files().filter((file) => basename(file) === "package.json"));
    return this.#all.get(name);
  }

  #globsIn(folder: string): unknown[] {
    const pnpm = this.#project.textOf(join(folder, PNPM_WORKSPACE));
    return [
      pnpm ? valueAt(parseYaml(pnpm).documents[0]?.value, ["packages"]) : [],
      this.#read(join(folder, "package.json")).workspaces,
      ...DENO_CONFIGS.map((name) => this.#read(join(folder, name)).workspace),
    ].flatMap((globs) => (isMap(globs) ? (globs.packages ?? globs.members) : globs));
  }

  #byName(manifests: readonly string[]): Map<unknown, string> {
    return new Map(manifests.toSorted().map((file) => [this.#read(file).name, file]));
  }
}
