import { lstatSync, unlinkSync } from "node:fs";
import * as core from "@actions/core";
import { asWorkflowCommands } from "../../report/annotations.js";
import { markdownTable, markdownText } from "../../report/markdown.js";
import { asSarif } from "../../report/sarif.js";
import { printable } from "../../base/text/escape.js";
import { writeReport } from "../../repository/files.js";
import { headline } from "./headline.js";
import type { Stage } from "./stage.js";

/** Tells the runner what the stages came to, in their order. */
export async function publish(stages: readonly Stage[], sarifFile: string | undefined): Promise<void> {
  const failures = stages.flatMap((stage) => stage.failures ?? []);
  for (const { log } of stages) if (log) core.info(`${log}\n`);

  // Before the annotations, because a step shows only its first ten errors.
  const reasons = [...failures.slice(0, 5), ...stages.flatMap(({ verdict }) => verdict ?? [])];
  if (reasons.length > 0) core.setFailed(printable(reasons.join("; ")));
  for (const warning of stages.flatMap((stage) => stage.warnings ?? [])) core.warning(printable(warning));
  const commands = asWorkflowCommands(stages.flatMap(({ annotations = [] }) => annotations));
  if (commands.length > 0) core.info(["::group::Annotations", ...commands, "::endgroup::"].join("\n"));

  const outputs = stages.reduce((all, stage) => ({ ...all, ...stage.outputs }), {
    errors: 0,
    warnings: 0,
    widenings: 0,
    unclear: 0,
  });
  for (const [name, value] of Object.entries(outputs)) core.setOutput(name, value);

  if (sarifFile !== undefined) {
    const alerts = stages.flatMap(({ sarifRules, annotations = [] }) => (sarifRules ? annotations : []));
    // A pull request could commit a link by this name, to have us overwrite what it points to.
    if (lstatSync(sarifFile, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(sarifFile);
    writeReport(
      sarifFile,
      asSarif(
        stages.flatMap(({ sarifRules = [] }) => sarifRules),
        alerts,
        failures,
      ),
    );
    core.setOutput("sarif-file", sarifFile);
  }

  const undone =
    failures.length > 0
      ? [`## Not checked\n\n${markdownTable(["Why"], failures, (why) => [markdownText(why)])}`]
      : [];
  const summary = [headline(stages), ...stages.flatMap(({ markdown }) => markdown ?? []), ...undone].join(
    "\n\n",
  );
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(summary, true).write();
}
