import type { Catalogue } from "../../check/catalogue.js";
import { reaches } from "../../check/diagnostic.js";
import { findingsAsAnnotations, findingsAsMarkdown } from "../../report/findings.js";
import { countOf, NO_CONTRACT_ADVICE, type Run } from "../../report/result.js";
import { findingsAsText } from "../../report/text.js";
import { count } from "../../base/text/phrases.js";
import { fromRepositoryRoot } from "../../repository/paths.js";
import type { Inputs } from "./inputs.js";
import type { Stage } from "./stage.js";

export function findingsStage({ failOn }: Inputs, run: Run, { rules }: Catalogue): Stage {
  const failing = run.findings.filter((finding) => reaches(failOn, finding)).length;
  return {
    log: findingsAsText(run, false),
    markdown: findingsAsMarkdown(run, rules),
    annotations: findingsAsAnnotations(run, fromRepositoryRoot(process.cwd())),
    sarifRules: rules,
    outputs: { errors: countOf("error", run), warnings: countOf("warning", run) },
    failures: run.failures,
    verdict: failing > 0 ? `${count(failing, "finding")} of severity ${failOn} or worse` : undefined,
    advice: adviceOn(failing, run),
  };
}

function adviceOn(failing: number, run: Run): string | undefined {
  if (failing > 0) return `Fix the ${count(failing, "finding")} at the top of "Findings". Each row says how.`;
  const grave = countOf("error", run) + countOf("warning", run);
  return grave > 0
    ? `Look at the ${count(grave, "finding")} at the top of "Findings", which fail-on lets pass.`
    : undefined;
}

/** Stands in for the findings where there are tools and no contract yet. */
export function noContractStage({ rules }: Catalogue): Stage {
  return {
    markdown: `## Findings\n\nNothing was linted: ${NO_CONTRACT_ADVICE}.`,
    sarifRules: rules,
    warnings: [NO_CONTRACT_ADVICE],
  };
}

/** Stands in for the findings where there is nothing to check, so that a company can require the step everywhere. */
export function noAgentStage({ rules }: Catalogue): Stage {
  const log = "Nothing was linted: found no contract, and no agent that has tools.";
  return { log, markdown: `## Findings\n\n${log}`, sarifRules: rules };
}
