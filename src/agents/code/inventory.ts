import { dirname, join } from "node:path";
import type { RepositoryView } from "../../repository/view.js";
import { type Inventory, UNPARSED } from "../model.js";
import { MANIFESTS } from "../manifests.js";
import { GraphBuilder } from "./graph-builder.js";
import { Modules } from "./evaluate/modules.js";
import { Scheduler } from "./evaluate/uncalled.js";
import { Project } from "./project.js";
import { frameworkOf } from "./recognise.js";
import type { ScriptReader } from "./scripts.js";
import { MODEL_WORDS, TOOL_WORDS } from "./words.js";

/** Whether a file is in a package whose manifest, or one of whose searched files, names a model's provider. */
function modelTest(project: Project, files: readonly string[]): (file: string) => boolean {
  const manifestsIn = (folder: string) => MANIFESTS.map((name) => join(folder, name)).filter(project.isFile);
  const packageOf = (file: string) =>
    project.foldersAbove(file).find((folder) => manifestsIn(folder).length > 0) ?? "";
  const namesModel = (file: string) => MODEL_WORDS.test(project.textOf(file));
  let talking: Set<string> | undefined;
  const answers = new Map<string, boolean>();
  return (file) => {
    const answer =
      answers.get(dirname(file)) ??
      (project.foldersAbove(file).flatMap(manifestsIn).some(namesModel) ||
        (talking ??= new Set(files.filter(namesModel).map(packageOf))).has(packageOf(file)));
    answers.set(dirname(file), answer);
    return answer;
  };
}

/** Evaluates the files, and lists what was seen. */
export function inventoryOf(
  files: readonly string[],
  view: RepositoryView,
  root: string,
  read: ScriptReader,
): Inventory {
  const project = new Project(view, root);
  const isFramework = (path: string) => frameworkOf(path) !== undefined;
  const modules = new Modules({
    project,
    read,
    searched: new Set(files),
    toolWords: TOOL_WORDS,
    isFramework,
  });
  const { run } = modules;
  for (const file of files) modules.exportsOf(file);
  new Scheduler(run).finish();

  const builder = new GraphBuilder(run, modelTest(project, files));
  builder.build();
  for (const origin of modules.unparsed) builder.open({ reason: origin.reason, key: UNPARSED }, origin);
  for (const origin of [...run.abandoned.values()].filter(({ source }) => source.isSearched)) {
    builder.open({ reason: "the code is too involved to follow to its end", key: "budget" }, origin);
  }
  return builder.inventory();
}
