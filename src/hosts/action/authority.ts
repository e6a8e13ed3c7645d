import { needsReview } from "../../compare/change.js";
import type { Comparison } from "../../compare/files.js";
import type { Catalogue } from "../../check/catalogue.js";
import { changesAsAnnotations, changesAsMarkdown, changesAsText } from "../../report/changes.js";
import { markdownText } from "../../report/markdown.js";
import { count, reasonOf } from "../../base/text/phrases.js";
import { diffAgainstBase } from "../../compare/repository/base-diff.js";
import { Git } from "../../repository/git.js";
import { fromRepositoryRoot } from "../../repository/paths.js";
import type { Workspace } from "../../check/workspace/workspace.js";
import { baseCommit, hasBase } from "./base.js";
import { type Event, readEvent } from "./event.js";
import type { Inputs } from "./inputs.js";
import { acceptanceBy } from "./label.js";
import type { Stage } from "./stage.js";

/** What the change does to authority. Changes stay out of SARIF: an alert would outlive its pull request. */
export async function authorityStage(
  inputs: Inputs,
  workspace: Workspace,
  catalogue: Catalogue,
): Promise<Stage & Pick<Comparison, "compared">> {
  const event = readEvent();
  const { failOnWidening, wideningLabel, diffBase } = inputs;
  if (!hasBase(event, diffBase)) {
    const why =
      diffBase === undefined ? `the event ${event.name ?? "of this run"} gives none` : "diff-base is none";
    const failure = `fail-on-widening needs a base to compare with, and ${why}; set diff-base to a revision, or gate only pull requests`;
    return failOnWidening ? { failures: [failure] } : {};
  }
  const comparison = await compare(inputs, event, workspace, catalogue);
  const { changes, failures, compared, base } = comparison;

  const toReview = changes.filter(needsReview).length;
  const gated = failOnWidening && toReview > 0;
  const { accepted, remedy } = gated ? acceptanceBy(wideningLabel, event, new Git(workspace.cwd)) : {};
  const verdict =
    gated && !accepted
      ? `${count(toReview, "change")} may widen authority${remedy ? `; ${remedy}` : ""}`
      : undefined;
  const review = `Review the ${count(toReview, "change")} under "Authority changes"`;
  const advice = gated
    ? `${review}, and undo what is not meant; ${remedy ?? "to accept the rest, merge past this check or set widening-label"}.`
    : `${review}. With fail-on-widening, such a change fails this step.`;
  const unseen = failures[0] && `The comparison is incomplete: ${failures[0]}.`;
  const amount = (direction: string) => changes.filter((change) => change.direction === direction).length;
  return {
    log: changesAsText(comparison, false),
    markdown: [
      changesAsMarkdown(comparison),
      ...(base ? [`The base is commit ${base}.`] : []),
      ...(accepted ? [markdownText(accepted)] : []),
    ].join("\n\n"),
    annotations: changesAsAnnotations(comparison, fromRepositoryRoot(workspace.cwd)),
    outputs: { widenings: amount("widens"), unclear: amount("unclear") },
    // A gate that cannot see the change stays shut, whatever the label says.
    ...(failOnWidening ? { failures } : { warnings: failures }),
    verdict,
    advice: toReview > 0 && !accepted ? advice : failOnWidening ? undefined : unseen,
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
