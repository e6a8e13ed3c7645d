import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { loadSource } from "../contract/load.js";
import { readBounded } from "../base/source/file.js";
import { parseFile } from "../base/source/parse.js";
import { shorten } from "../base/text/escape.js";
import { listed, reasonOf } from "../base/text/phrases.js";
import type { Check, Claim, CheckResult } from "./check.js";
import { CONTRACT_CLAIMS, LOADS, type Step, untried } from "./contract-claims.js";
import { type GateTarget, inTime } from "./gate.js";
import { type ContractCopy, ScenarioRunner } from "./scenario-runner.js";
import { SampleRequests } from "./sample-requests.js";
import { TOOL_CLAIMS, untriedTools } from "./tool-claims.js";

const LOADED = "loaded";
const NO_CALL_TOOL = "the gate has no callTool, so the tool table was not tried";
const MAX_REASON_LENGTH = 300;

export async function checkContracts(files: readonly string[], target: GateTarget): Promise<Check[]> {
  if (files.length === 0) return [];
  const folder = mkdtempSync(join(tmpdir(), "aclint-falsify-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  // A user's module can end the process, and then no `finally` runs.
  process.once("exit", remove);
  const checks: Check[] = [];
  try {
    for (const file of files) {
      for await (const [{ id, title }, outcome] of outcomesFor(file, folder, target)) {
        checks.push({ id, ...outcome, title, beyond: true, target: target.name, file });
      }
    }
  } finally {
    process.off("exit", remove);
    remove();
  }
  return checks;
}

async function* outcomesFor(
  file: string,
  folder: string,
  target: GateTarget,
): AsyncGenerator<[Claim, CheckResult]> {
  let copies: ContractCopy[];
  try {
    copies = copiesOf(file, folder);
  } catch (error) {
    yield [LOADS, failure(LOADED, reasonOf(error))];
    return;
  }
  for (const copy of copies) {
    let runner = new ScenarioRunner(copy, target);
    async function attempt(expected: string, steps: readonly Step[]): Promise<CheckResult> {
      try {
        return { passed: true, expected, observed: await inTime(runner.run(steps)) };
      } catch (error) {
        // The next claim gets a new gate, so that state left by this failure cannot fail it too.
        runner = new ScenarioRunner(copy, target);
        return failure(expected, reasonOf(error).split(copy.path).join(file));
      }
    }

    const loading = await attempt(LOADED, []);
    if (!loading.passed) {
      yield [LOADS, loading];
      continue;
    }
    const requests = new SampleRequests(copy.contract);
    const leftOut = listed(untried(requests), "and");
    const { declared: hasTable } = copy.contract.table;
    const triesTable = hasTable && runner.callsTools;
    const notes = [
      ...(leftOut ? [`too large to try: ${leftOut}`] : []),
      ...(triesTable ? untriedTools(requests) : hasTable ? [NO_CALL_TOOL] : []),
    ];
    yield [LOADS, { ...loading, observed: [LOADED, ...notes].join("; ") }];
    for (const claim of [...CONTRACT_CLAIMS, ...(triesTable ? TOOL_CLAIMS : [])]) {
      const trial = claim.trial(requests);
      if (trial?.steps.length) yield [claim, await attempt(trial.expected, trial.steps)];
    }
  }
}

function failure(expected: string, why: string): CheckResult {
  return { passed: false, expected, observed: shorten(why, MAX_REASON_LENGTH) };
}

/** A gate loads one contract, so each document of a file that holds several gets a file of its own. */
function copiesOf(file: string, folder: string): ContractCopy[] {
  const bytes = readBounded(file);
  const source = parseFile(bytes, file);
  return loadSource(source).map((loaded, index, all) => {
    if (!loaded.valid) throw new Error(loaded.errors[0]);
    const [name, content] =
      all.length === 1
        ? [basename(file), bytes]
        : ["contract.json", JSON.stringify(source.documents[index]?.value)];
    return { path: join(folder, name), content, contract: loaded.contract };
  });
}
