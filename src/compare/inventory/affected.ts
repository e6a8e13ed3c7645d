/** Which packages a change can affect. The others have the same agents on both sides, and need not be read. */
import { type Code, PackageGraph } from "../../agents/code/package-graph.js";
import type { Plan } from "./scopes.js";
import { inOneOnly, type Touched } from "./touched.js";

/** The files of each contract. Its tools are compared by name, wherever they are. */
const filesByContract = ({ contracts }: Plan) =>
  new Map(
    contracts.map(({ placed: { file, contract }, search: { files } }) => [
      JSON.stringify([file, contract.name, files]),
      [file, ...files],
    ]),
  );

const graphOf = (code: Code, { finder }: Plan) => new PackageGraph(code, finder.project, finder.resolver);

/** The files and the imports of either side. */
const overlaid = (old: Code, current: Code): Code => ({
  files: [...old.files, ...current.files],
  others: [...old.others, ...current.others],
  specifiersOf(file) {
    const [was, now] = [old.specifiersOf(file), current.specifiersOf(file)];
    return was === now ? now : [...was, ...now];
  },
});

/** Tells whether a file is in a package that the touched files can affect, on either side. */
export function affectedBy(touched: Touched, before: Plan, after: Plan): (file: string) => boolean {
  const [old, current] = [before.finder.codeIn(before.everything), after.finder.codeIn(after.everything)];
  // Where each import leads to the same place on both sides, one graph serves both.
  const graphs = touched.keepsLayout
    ? [graphOf(overlaid(old, current), after)]
    : [graphOf(old, before), graphOf(current, after)];
  const plans = touched.keepsLayout ? [after] : [before, after];
  const packagesOf = (file: string) => plans.map(({ finder }) => finder.project.packageOf(file));
  const contracts = [filesByContract(before), filesByContract(after)] as const;
  const together = [
    ...graphs.flatMap(({ groups }) => [...groups.values()]),
    ...contracts.flatMap((side) => Array.from(side.values(), (files) => new Set(files.flatMap(packagesOf)))),
  ];

  /** The packages of some files, those that import them, and all that must be compared with any of these. */
  function around(files: readonly string[]): Set<string> {
    const found = new Set(files.flatMap(packagesOf));
    for (const graph of graphs) for (const one of graph.withImporters(found)) found.add(one);
    const waiting = new Set(together);
    for (const one of found)
      for (const group of waiting)
        if (group.has(one) && waiting.delete(group)) for (const member of group) found.add(member);
    return found;
  }

  // The configuration, or a link, can change what is read of files that are themselves the same.
  const rebound = inOneOnly([...contracts[0].keys()], [...contracts[1].keys()]);
  const affected = around([
    ...touched.files,
    ...inOneOnly(old.files, current.files),
    ...inOneOnly(old.others, current.others),
    ...contracts.flatMap((side) => rebound.flatMap((key) => side.get(key) ?? [])),
  ]);
  // A folder's files count only where its name can meet a call that lists one.
  const mayList = around(touched.folderListers);
  for (const one of around(touched.folderNamers)) if (mayList.has(one)) affected.add(one);
  return (file) => packagesOf(file).some((one) => affected.has(one));
}
