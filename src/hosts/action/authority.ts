import { needsReview } from "../../compare/change.js";
import type { Comparison } from "../../compare/files.js";
import type { Catalogue } from "../../check/catalogue.js";
import { changesAsAnnotations, changesAsMarkdown, changesAsText } from "../../report/changes.js";
import { markdownText } from "../../report/markdown.js";
import { quote } from "../../base/text/escape.js";
import { count, reasonOf } from "../../base/text/phrases.js";
import { diffAgainstBase } from "../../compare/repository/base-diff.js";
import { Git } from "../../repository/git.js";
import { fromRepositoryRoot } from "../../repository/paths.js";
import type { Workspace } from "../../check/workspace/workspace.js";
import { baseCommit, hasBase } from "./base.js";
import { carriesLabel, type Event, readEvent } from "./event.js";
import type { Inputs } from "./inputs.js";
import type { Stage } from "./stage.js";

/** What the change does to authority. Changes stay out of SARIF: an alert would outlive its pull request. */
export async function authorityStage(
  inputs: Inputs,
  workspace: Workspace,
  catalogue: Catalogue,
): Promise<Stage & Pick<Comparison, "compared">> {
  const event = readEvent();
  if (!hasBase(event, inputs.diffBase)) return {};
  const comparison = await compare(inputs, event, workspace, catalogue);
  const { changes, failures, compared, base } = comparison;
  const { failOnWidening, wideningLabel: label } = inputs;

  const toReview = changes.filter(needsReview).length;
  const gated = failOnWidening && toReview > 0;
  const accepted = gated && carriesLabel(event, label);
  const remedy = label === undefined ? "" : `; the label ${quote(label)} on the pull request accepts that`;
  const verdict =
    gated && !accepted ? `${count(toReview, "change")} may widen authority${remedy}` : undefined;
  const footnote = accepted
    ? `Accepted by the label ${quote(label ?? "")}.`
    : verdict && `This fails the step: ${verdict}.`;
  const amount = (direction: string) => changes.filter((change) => change.direction === direction).length;
  return {
    log: changesAsText(comparison, false),
    markdown: [
      changesAsMarkdown(comparison),
      ...(base ? [`The base is commit ${base}.`] : []),
      ...(footnote ? [markdownText(footnote)] : []),
    ].join("\n\n"),
    annotations: changesAsAnnotations(comparison, fromRepositoryRoot(workspace.cwd)),
    outputs: { widenings: amount("widens"), unclear: amount("unclear") },
    // A gate that cannot see the change stays shut, whatever the label says.
    ...(failOnWidening ? { failures } : { warnings: failures }),
    verdict,
    compared,
  };
}

async function compare(
  inputs: Inputs,
  event: Event,
  workspace: Workspace,
  catalogue: Catalogue,
): Promise<Comparison & { base?: string | undefined }> {
  const { paths, config, baseline, diffBase, compareTools: withTools } = inputs;
  try {
    const git = new Git(workspace.cwd);
    const commit = baseCommit(git, event, diffBase);
    const request = { git, commit, workspace, paths, config, baseline, withTools };
    return { ...(await diffAgainstBase(request, catalogue)), base: commit };
  } catch (error) {
    return { changes: [], failures: [`cannot compare with the base: ${reasonOf(error)}`] };
  }
}
