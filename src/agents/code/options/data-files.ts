/** What a string in code stands for, if it names a file or a folder of the repository that is read at run time. */
import { hash } from "node:crypto";
import { basename, dirname } from "node:path";
import { isList, isMap, valueAt } from "../../../base/data.js";
import { groupByKeys } from "../../../base/group.js";
import { memoized } from "../../../base/memo.js";
import { parseFile } from "../../../base/source/parse.js";
import { isWithin } from "../../../repository/paths.js";
import { isHarmless, isModel } from "../../harmless.js";
import { type Term, termOfData } from "../../terms.js";
import type { Project } from "../project.js";
import { DATA_FILE, folderNameIn } from "./file-names.js";

/** Data without its prompts and the like. A map that holds nothing else is left out too. */
function withoutHarmless(data: unknown): unknown {
  if (isList(data)) return data.map(withoutHarmless);
  if (!isMap(data)) return data;
  const entries = Object.entries(data)
    // In a table of tools, it is the name that counts.
    .filter(([key, value]) => /^(?:name|id)$/.test(key) || isMap(value) || !(isHarmless(key) || isModel(key)))
    .map(([key, value]) => [key, withoutHarmless(value)] as const)
    .filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export class DataFiles {
  readonly #project: Project;
  readonly #dataIn = memoized((file: string) => this.#read(file));
  #byName: ReadonlyMap<string, readonly string[]> | undefined;

  constructor(project: Project) {
    this.#project = project;
  }

  /** The data under `keys` in the file that a path names, or all of it if it has no such part. */
  contentOf(path: string, from: string, keys: readonly string[]): Term | undefined {
    const files = DATA_FILE.test(path) ? this.#nearest(path, from) : [];
    if (files.length === 0) return undefined;
    return files.map((file) => {
      const data = this.#dataIn(file);
      return termOfData(withoutHarmless(valueAt(data, keys) ?? data));
    });
  }

  /** The names of the files in a folder that a path or a module's name ends in. */
  listingOf(path: string, from: string): Term | undefined {
    const name = folderNameIn(path);
    const folder = this.#project
      .foldersAbove(from)
      .map((above) => `${above}/${name ?? ""}`)
      .find(this.#project.isFolder);
    return folder === undefined || name === undefined
      ? undefined
      : this.#project.view.list(folder).files.map((file) => file.slice(folder.length));
  }

  /** The folder that a path starts from is seldom known, so the closest files that end in it are taken. */
  #nearest(path: string, from: string): readonly string[] {
    this.#byName ??= groupByKeys(this.#project.files(), (file) =>
      DATA_FILE.test(file) ? [basename(file)] : [],
    );
    const ending = `/${path.replace(/^(?:\.{0,2}\/)+/, "")}`;
    const files = this.#byName.get(basename(path))?.filter((file) => file.endsWith(ending)) ?? [];
    const folder = this.#project
      .foldersAbove(from)
      .find((above) => files.some((file) => isWithin(above, dirname(file))));
    return folder === undefined ? [] : files.filter((file) => isWithin(folder, file));
  }

  #read(file: string): unknown {
    const text = this.#project.textOf(file).replaceAll("\r\n", "\n");
    const source = /\.(?:json|ya?ml)$/i.test(file) ? parseFile(text, file) : undefined;
    const [only, second] = source?.faults.length === 0 ? source.documents : [];
    return only && !second ? only.value : hash("sha256", text);
  }
}
