import { groupByKeys } from "../../base/group.js";
import { memoized } from "../../base/memo.js";
import type { RepositoryView } from "../../repository/view.js";
import { type Inventory, merged, type OpenPlace, UNPARSED } from "../model.js";

import { Modules } from "./evaluate/modules.js";
import type { Skimmer } from "./evaluate/skimmer.js";
import { Scheduler } from "./evaluate/uncalled.js";
import { type Origin, codeAt, placeOf } from "./evaluate/values.js";
import { graphOf } from "./graph.js";
import { confirmed } from "./sightings.js";
import { GraphBuilder, type Packages } from "./graph-builder.js";
import { DataFiles } from "./options/data-files.js";
import { Describer } from "./options/describer.js";
import type { ScriptResolver } from "./javascript/resolve.js";
import { type Code, PackageGraph } from "./package-graph.js";
import type { Project } from "./project.js";
import { frameworkOf } from "./recognise.js";
import { forgetScript, type ScriptReader } from "./scripts.js";
import { exportsBehind, usersOf } from "./users.js";
import { MODEL_WORDS, TOOL_WORDS } from "./words.js";

/** A package talks to a model if its manifest, or one of its searched files, names a model's provider. */
function packagesOf(project: Project, files: readonly string[]): Packages {
  const { packageOf } = project;
  const namesModel = memoized((file: string) => MODEL_WORDS.test(project.textOf(file)));
  let talking: Set<string> | undefined;
  const talksToModel = (file: string) =>
    project.foldersAbove(file).flatMap(project.manifestsIn).some(namesModel) ||
    (talking ??= new Set(files.filter(namesModel).map(packageOf))).has(packageOf(file));
  return { packageOf, talksToModel };
}

/** Runs the files, and then each of the `others` that turns out to use what they declare. */
function evaluateAll(
  modules: Modules,
  files: readonly string[],
  others: readonly string[],
  view: RepositoryView,
): void {
  const { run } = modules;
  for (const file of files) modules.exportsOf(file);
  const scheduler = new Scheduler(run);
  scheduler.finish();
  const [left, known] = [new Set(others), new Set<string>()];
  for (let start = 0; start < run.sightings.length;) {
    const sightings = run.sightings.slice(start);
    start = run.sightings.length;
    const exports = exportsBehind(sightings, run).filter(
      ({ file, name }) => known.size < known.add(`${file}\0${name}`).size,
    );
    for (const file of usersOf(exports, [...left], view)) {
      left.delete(file);
      modules.search(file);
    }
    scheduler.finish(exports.map(({ name }) => name));
  }
}

/** One place stands for all the calls that were skimmed, as they are many and any edit would change which they are. */
function skimmedPlace({ skimmed, unfinished }: Skimmer): OpenPlace[] {
  const [first] = [...unfinished, ...skimmed.values()];
  if (!first) return [];
  return [
    {
      ...placeOf(first),
      reason: "the program is so large that this call, and others like it, were followed only in part",
      key: "skimmed",
      unfinished: unfinished.map((call) => ({ ...placeOf(call), text: codeAt(call) })),
    },
  ];
}

export interface CodeSearch extends Code {
  readonly withOptions: boolean;
  readonly withReach: boolean;
}

/** What the evaluations of one search share. */
interface Surroundings {
  readonly project: Project;
  readonly resolver: ScriptResolver;
  readonly dataFiles: DataFiles;
  readonly read: ScriptReader;
}

/** Evaluates the files, one group of packages at a time. */
export function inventoryOf(
  search: CodeSearch,
  project: Project,
  resolver: ScriptResolver,
  read: ScriptReader,
): Inventory {
  const surroundings = { project, resolver, dataFiles: new DataFiles(project), read };
  const isOnePackage = new Set([...search.files, ...search.others].map(project.packageOf)).size === 1;
  if (isOnePackage) return inventoryOfGroup(search, surroundings);

  const { groups } = new PackageGraph(search, project, resolver);
  const byGroup = (files: readonly string[]) =>
    groupByKeys(files, (file) => [groups.get(project.packageOf(file))]);
  const others = byGroup(search.others);
  const found: Inventory[] = [];
  for (const [group, files] of byGroup(search.files)) {
    found.push(inventoryOfGroup({ ...search, files, others: others.get(group) ?? [] }, surroundings));
    // No other group imports these. Only a diff comes back to them, for its other side.
    if (!search.withOptions) for (const file of files) forgetScript(project.view.read(file));
  }
  return merged(found);
}

function inventoryOfGroup(
  { files, others, withOptions, withReach }: CodeSearch,
  { project, resolver, dataFiles, read }: Surroundings,
): Inventory {
  const isFramework = (path: string) => frameworkOf(path) !== undefined;
  const modules = new Modules({
    project,
    resolver,
    read,
    searched: new Set(files),
    toolWords: TOOL_WORDS,
    isFramework,
  });
  const { run } = modules;
  evaluateAll(modules, files, others, project.view);

  const [seen, packages] = [confirmed(run), packagesOf(project, files)];
  const builder = new GraphBuilder(run, packages);
  builder.build(seen);
  const describer = new Describer(dataFiles, (at) => run.abandoned.set(at.span, at));
  const graph = graphOf(builder, { seen, run, packages, describer, withOptions, withReach });

  const unread = (at: Origin, reason: string, key: string) => ({
    ...placeOf(at),
    reason,
    key,
    isUnread: true,
  });
  const abandoned = [...run.abandoned.values()].filter(({ source }) => source.isSearched);
  const open = [
    ...modules.unparsed.map((at) => unread(at, at.reason, UNPARSED)),
    ...abandoned.map((at) => unread(at, "the code is too involved to follow to its end", "budget")),
    ...skimmedPlace(run.skimmer),
  ];
  return merged([graph, { open }]);
}
