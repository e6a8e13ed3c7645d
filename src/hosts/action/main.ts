import { getInput, setFailed } from "@actions/core";
import { RULES } from "../../../rules/index.js";
import { hasTools } from "../../agents/given-paths.js";
import { carrierOf, SCRIPT } from "../../carriers/index.js";
import { Catalogue } from "../../check/catalogue.js";
import { printable } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { runLint } from "../../check/workspace/run.js";
import { openWorkspace } from "../../check/workspace/workspace.js";
import { authorityStage } from "./authority.js";
import { enterCheckout } from "./checkout.js";
import { findingsStage, noContractStage } from "./findings.js";
import { harnessStage } from "./harness.js";
import { readInputs } from "./inputs.js";
import { publish } from "./publish.js";
import type { Stage } from "./stage.js";

async function runStages(): Promise<Stage[]> {
  const inputs = enterCheckout(readInputs());
  const catalogue = new Catalogue(RULES);
  const workspace = await openWorkspace(process.cwd(), catalogue, inputs.config);
  const run = await runLint({ workspace, paths: inputs.paths, baseline: inputs.baseline }, catalogue);
  const authority = await authorityStage(inputs, workspace, catalogue);
  const { compared } = authority;
  // A change that deletes the last contract is no first step, and still fails.
  const hasOnlyTools =
    inputs.compareTools &&
    run.lacksContracts &&
    (compared
      ? !compared.hasContracts && compared.tools + compared.open > 0
      : await hasTools([], workspace.cwd));
  return [
    authority,
    hasOnlyTools ? noContractStage(catalogue) : findingsStage(inputs, run, catalogue),
    await harnessStage(
      inputs,
      run.checked
        .filter(({ file, contents }) => contents !== "agents" && carrierOf(file) !== SCRIPT)
        .map(({ file }) => file),
    ),
  ];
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
