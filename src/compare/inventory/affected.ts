/** Which packages a change can affect. The others have the same agents on both sides, and need not be read. */
import { PackageGraph } from "../../agents/code/package-graph.js";
import type { Plan } from "./scopes.js";
import { inOneOnly, type Touched } from "./touched.js";

/** One side's packages, and the sets of them that must be compared together. */
function sideOf({ finder, everything, contracts }: Plan, { project, resolver } = finder) {
  const code = finder.codeIn(everything);
  const graph = new PackageGraph(code, project, resolver);
  // The tools of one contract are compared by name, wherever they are.
  const ofContracts = new Map(
    contracts.map(({ placed: { file, contract }, search: { files } }) => [
      JSON.stringify([file, contract.name, files]),
      [file, ...files],
    ]),
  );
  const together = [
    ...new Set(graph.groups.values()),
    ...Array.from(ofContracts.values(), (files) => new Set(files.map(project.packageOf))),
  ];
  return { packageOf: project.packageOf, code, graph, ofContracts, together };
}

/** Tells whether a file is in a package that the touched files can affect, on either side. */
export function affectedBy(touched: Touched, before: Plan, after: Plan): (file: string) => boolean {
  const [old, current] = [sideOf(before, touched.keepsLayout ? after.finder : before.finder), sideOf(after)];
  const sides = [old, current];
  const packagesOf = (file: string) => sides.map(({ packageOf }) => packageOf(file));

  /** The packages of some files, those that import them, and all that must be compared with any of these. */
  function around(files: readonly string[]): Set<string> {
    const found = new Set(files.flatMap(packagesOf));
    for (const { graph } of sides) for (const one of graph.withImporters(found)) found.add(one);
    const waiting = new Set([...old.together, ...current.together]);
    for (const one of found)
      for (const group of waiting)
        if (group.has(one) && waiting.delete(group)) for (const member of group) found.add(member);
    return found;
  }

  // The configuration, or a link, can change what is read of files that are themselves the same.
  const rebound = inOneOnly([...old.ofContracts.keys()], [...current.ofContracts.keys()]);
  const affected = around([
    ...touched.files,
    ...inOneOnly(old.code.files, current.code.files),
    ...inOneOnly(old.code.others, current.code.others),
    ...sides.flatMap(({ ofContracts }) => rebound.flatMap((key) => ofContracts.get(key) ?? [])),
  ]);
  // A folder's files count only where its name can meet a call that lists one.
  const mayList = around(touched.folderListers);
  for (const one of around(touched.folderNamers)) if (mayList.has(one)) affected.add(one);
  return (file) => packagesOf(file).some((one) => affected.has(one));
}
