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
import { readBounded } from "../../../base/source/file.js";
import { quote } from "../../../base/text/escape.js";
import { carrierOf, parseSource, SCRIPT } from "../../../carriers/index.js";
import { type BaseDiff, diffAgainstBase } from "../../../compare/repository/base-diff.js";
import { readNamed, writeReport } from "../../../repository/files.js";
import { Git, mergeBaseWith } from "../../../repository/git.js";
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
    config: { value: "FILE", help: "The configuration, if it is not the nearest" },
    baseline: { value: "FILE", help: "With --base: the baseline, if it is not aclint.baseline.json" },
    "no-tools": { help: "With --base: compare contracts alone, and not the tools in code and settings" },
  },
  async run({ base, format, output, config, baseline, "no-tools": noTools }, paths): Promise<ExitStatus> {
    const comparison =
      base === undefined
        ? await compareTwo(paths, config)
        : await compareWithBase(base, paths, { config, baseline, withTools: !noTools });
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

async function compareTwo(
  [before, after, ...extra]: string[],
  config: string | undefined,
): Promise<Comparison> {
  if (before === undefined || after === undefined || extra.length > 0)
    throw new Error(`usage: aclint ${USAGE}`);
  // Under one name, so that they are compared even if nothing else pairs them.
  const file = relativeTo(process.cwd(), resolve(after));
  const hasCode = [before, after].some((path) => carrierOf(path) === SCRIPT);
  const wrappers = hasCode
    ? (await openWorkspace(process.cwd(), catalogueFor(), config)).config.wrappers
    : undefined;
  const side = (path: string) => ({
    file,
    source: parseSource(
      readNamed(path, () => readBounded(path)),
      path,
      wrappers,
    ),
  });
  const [was, now] = [side(before), side(after)];
  if ([was, now].every(({ source }) => source.documents.length + source.faults.length === 0)) {
    throw new Error(`no contracts in ${quote(before)} or ${quote(after)}`);
  }
  const { changes, failures } = compareFiles([was], [now]);
  return { changes: widestFirst(changes), failures };
}

async function compareWithBase(
  revision: string,
  paths: string[],
  options: Pick<BaseDiff, "config" | "baseline" | "withTools">,
) {
  const catalogue = catalogueFor();
  const git = new Git(process.cwd());
  const commit = mergeBaseWith(git, revision);
  const workspace = await openWorkspace(process.cwd(), catalogue, options.config);
  return diffAgainstBase({ git, commit, workspace, paths, ...options }, catalogue);
}
