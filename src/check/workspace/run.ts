import { resolve } from "node:path";
import type { Catalogue } from "../catalogue.js";
import type { Run } from "../../report/result.js";
import { Baseline, type BaselineChange } from "./baseline.js";
import { type Checked, type Checker, createChecker, type Job } from "./checker.js";
import { findContracts } from "./discover.js";

export interface RunOptions extends Job {
  readonly paths: readonly string[];
  /** Content to check in place of a file on disk. With it, no paths means no search. */
  readonly input?: { readonly name: string; readonly content: Buffer };
  readonly baseline?: string;
  readonly baselineChange?: BaselineChange;
  /** Checks many files. The default takes them in turn. */
  readonly checkAll?: (files: readonly string[], check: Checker, job: Job) => Promise<Checked[]>;
}

/** Finds, checks and filters: the one run that the CLI, the Action and the library share. */
export async function runLint(
  options: RunOptions,
  catalogue: Catalogue,
): Promise<Run & { readonly checked: readonly Checked[] }> {
  const { workspace, schemas, fix, validateOnly, paths, input, checkAll = checkInTurn } = options;
  const job = { workspace, schemas, fix, validateOnly };
  const baseline = validateOnly
    ? undefined
    : new Baseline(workspace, options.baseline, options.baselineChange);
  const check = await createChecker(job, catalogue);
  const { files, failures } =
    input && paths.length === 0 ? { files: [], failures: [] } : findContracts(paths, workspace);

  const results = await checkAll(files, check, job);
  if (input) results.unshift(await check(resolve(workspace.cwd, input.name), input.content));
  const checked = results.filter(({ failure }) => !failure);
  const everything = () => ({ findings: checked.flatMap(({ findings }) => findings), known: 0, stale: 0 });
  return {
    ...(baseline?.isInUse && checked.length > 0 ? await baseline.apply(checked, catalogue) : everything()),
    checked,
    files: checked.length,
    fixed: checked.filter(({ fixed }) => fixed).length,
    failures: [...failures, ...results.flatMap(({ failure }) => failure ?? [])],
  };
}

async function checkInTurn(files: readonly string[], check: Checker): Promise<Checked[]> {
  const results = [];
  for (const file of files) results.push(await check(file));
  return results;
}
