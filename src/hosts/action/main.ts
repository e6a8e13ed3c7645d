import { getInput, setFailed } from "@actions/core";
import { RULES } from "../../../rules/index.js";
import { hasTools } from "../../agents/given-paths.js";
import { carrierOf, SCRIPT } from "../../carriers/index.js";
import { Catalogue } from "../../check/catalogue.js";
import { printable } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { type LintRun, runLint } from "../../check/workspace/run.js";
import { openWorkspace } from "../../check/workspace/workspace.js";
import type { Comparison } from "../../compare/files.js";
import { tuneForLongSearch } from "../../base/long-search.js";
import { authorityStage } from "./authority.js";
import { hasBase } from "./base.js";
import { enterCheckout } from "./checkout.js";
import { readEvent } from "./event.js";
import { findingsStage, noAgentStage, noContractStage } from "./findings.js";
import { harnessStage } from "./harness.js";
import { type Inputs, readInputs } from "./inputs.js";
import { publish } from "./publish.js";
import { NO_CONTRACT_ADVICE } from "../../report/result.js";
import type { Stage } from "./stage.js";

async function runStages(): Promise<Stage[]> {
  tuneForLongSearch();
  const inputs = enterCheckout(readInputs());
  const catalogue = new Catalogue(RULES);
  const workspace = await openWorkspace(process.cwd(), catalogue, inputs.config);
  const run = await runLint({ workspace, paths: inputs.paths, baseline: inputs.baseline }, catalogue);
  const authority = await authorityStage(inputs, workspace, catalogue);
  return [
    authority,
    await lintStage(inputs, run, authority.compared, catalogue),
    await harnessStage(
      inputs,
      run.checked
        .filter(({ file, contents }) => contents !== "agents" && carrierOf(file) !== SCRIPT)
        .map(({ file }) => file),
    ),
  ];
}

/** The findings, or what stands in for them where the lack of a contract is no failure. */
async function lintStage(
  inputs: Inputs,
  run: LintRun,
  compared: Comparison["compared"],
  catalogue: Catalogue,
): Promise<Stage> {
  const findings = findingsStage(inputs, run, catalogue);
  // A change that deletes the last contract is no first step, and still fails.
  const mayLackContracts = inputs.compareTools && !compared?.hasContracts;
  if (run.hasOnlyAgents) {
    if (mayLackContracts && !run.hasTools) return findings;
    return mayLackContracts
      ? {
          ...findings,
          markdown: `${findings.markdown ?? ""}\n\nNote that ${NO_CONTRACT_ADVICE}.`,
          warnings: [NO_CONTRACT_ADVICE],
        }
      : { ...findings, failures: [...run.failures, "there are agents, but no contracts were found"] };
  }
  if (!run.lacksContracts || !mayLackContracts) return findings;
  const foundTools =
    (compared !== undefined && compared.tools + compared.open > 0) ||
    ((compared?.isPartial ?? true) && (await hasTools([], process.cwd())));
  if (foundTools) return noContractStage(catalogue);
  // A base that could not be compared may have had either.
  const sawEverything = compared !== undefined || !hasBase(readEvent(), inputs.diffBase);
  return inputs.paths.length === 0 && sawEverything ? noAgentStage(catalogue) : findings;
}

// A team's harness module runs in this process. It must neither end the step as passed, nor keep it alive.
const endedEarly = () => setFailed("the process ended before aclint was done");
process.on("exit", endedEarly);
try {
  const workspace = process.cwd();
  const stages = await runStages().catch((error: unknown) => [{ failures: [reasonOf(error)] }]);
  // The report is named from the workspace, wherever the checkout is.
  process.chdir(workspace);
  await publish(stages, getInput("sarif-file") || undefined);
} catch (error) {
  setFailed(printable(reasonOf(error)));
}
process.off("exit", endedEarly);
process.stdout.write("", () => process.exit());
