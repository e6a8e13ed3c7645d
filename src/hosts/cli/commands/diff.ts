import { resolve } from "node:path";
import { needsReview, widestFirst } from "../../../compare/change.js";
import { compareFiles, type Comparison } from "../../../compare/files.js";
import {
  CHANGE_RULES,
  changesAsAnnotations,
  changesAsMarkdown,
  changesAsText,
} from "../../../report/changes.js";
import { asJson } from "../../../report/json.js";
import { asSarif } from "../../../report/sarif.js";
import { parseFile } from "../../../base/source/parse.js";
import { diffAgainstBase } from "../../../compare/repository/base-diff.js";
import { readNamed, writeReport } from "../../../repository/files.js";
import { mergeBaseWith, Repository } from "../../../compare/repository/git.js";
import { fromRepositoryRoot, relativeTo } from "../../../repository/paths.js";
import { openWorkspace } from "../../../check/workspace/workspace.js";
import { catalogueFor } from "../catalogue.js";
import { defineCommand, type ExitStatus } from "../command.js";
import { print, say, wantsColour } from "../output.js";

const USAGE = "diff OLD NEW  |  aclint diff --base REF [files, folders or globs...]";

export default defineCommand({
  usage: USAGE,
  operands: [0, Infinity],
  flags: {
    base: { value: "REF", help: "Compare the working tree with where it left this git revision" },
    format: { choices: ["text", "json", "markdown", "sarif"], help: "How to report" },
    output: { value: "FILE", help: "Write the report there, not to stdout" },
    config: { value: "FILE", help: "With --base: the configuration, if it is not the nearest" },
    baseline: { value: "FILE", help: "With --base: the baseline, if it is not aclint.baseline.json" },
  },
  async run({ base, format, output, config, baseline }, paths): Promise<ExitStatus> {
    const comparison =
      base === undefined ? compareTwo(paths) : await compareWithBase(base, paths, { config, baseline });
    const { changes, failures } = comparison;
    const report = {
      text: () => changesAsText(comparison, output === undefined && wantsColour()),
      json: () => asJson({ changes, ...(failures.length > 0 && { failures }) }),
      markdown: () => changesAsMarkdown(comparison),
      sarif: () =>
        asSarif(CHANGE_RULES, changesAsAnnotations(comparison, fromRepositoryRoot(process.cwd())), failures),
    }[format]();
    if (output !== undefined) writeReport(output, report);
    else if (changes.length > 0 || failures.length === 0 || format !== "text") print(report);
    failures.forEach(say);
    return failures.length > 0 ? 2 : changes.some(needsReview) ? 1 : 0;
  },
});

function compareTwo([before, after, ...extra]: string[]): Comparison {
  if (before === undefined || after === undefined || extra.length > 0)
    throw new Error(`usage: aclint ${USAGE}`);
  // Under one name, so that they are compared even if nothing else pairs them.
  const file = relativeTo(process.cwd(), resolve(after));
  const side = (path: string) => [{ file, source: parseFile(readNamed(path, path), path) }];
  const { changes, failures } = compareFiles(side(before), side(after));
  return { changes: widestFirst(changes), failures };
}

async function compareWithBase(
  revision: string,
  paths: string[],
  named: { config?: string; baseline?: string },
) {
  const catalogue = catalogueFor();
  const repository = new Repository(process.cwd());
  const commit = mergeBaseWith(repository, revision);
  const workspace = await openWorkspace(process.cwd(), catalogue, named.config);
  return diffAgainstBase({ repository, commit, workspace, paths, ...named }, catalogue);
}
