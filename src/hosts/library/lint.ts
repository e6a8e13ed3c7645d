import { resolve } from "node:path";
import { RULES } from "../../../rules/index.js";
import { Catalogue } from "../../check/catalogue.js";
import { lintSource } from "../../check/engine.js";
import { type Finding, toFinding } from "../../check/finding.js";
import type { AgentRule, Rule } from "../../check/rule.js";
import { parseSource } from "../../carriers/index.js";
import { runLint } from "../../check/workspace/run.js";
import { openWorkspace } from "../../check/workspace/workspace.js";

/** The same as `aclint --format json` prints. */
export interface LintResult {
  readonly files: number;
  readonly findings: Finding[];
}

export interface LintTextOptions {
  /** What findings call the text. Its ending says whether it is JSON, JavaScript or TypeScript; all else is YAML. */
  readonly filename?: string;
  /** A team's own rules, run beside ours. Only `lintFiles` runs those that read agents. */
  readonly rules?: readonly (Rule | AgentRule)[];
}

export interface LintFilesOptions extends Pick<LintTextOptions, "rules"> {
  readonly cwd?: string;
  /** These four are as the CLI's flags. */
  readonly config?: string;
  readonly baseline?: string;
  readonly schemas?: readonly string[];
  readonly fix?: boolean;
}

/**
 * Lints one text. It reads no file, so no configuration or baseline applies.
 *
 * @example
 * const { findings } = lintText("version: 7", { filename: "contract.yaml" });
 * @throws If one of a team's own rules throws.
 */
export function lintText(
  text: string,
  { filename = "contract.yaml", rules = [] }: LintTextOptions = {},
): LintResult {
  const plan = { catalogue: new Catalogue([...RULES, ...rules]) };
  return { files: 1, findings: lintSource(filename, parseSource(text, filename), plan).map(toFinding) };
}

/**
 * Lints files, folders and globs as the CLI does.
 *
 * @example
 * const { files, findings } = await lintFiles(["agents"]);
 * @throws Where the CLI would exit 2, as for a path that gives nothing to check.
 */
export async function lintFiles(
  paths: string | readonly string[] = [],
  options: LintFilesOptions = {},
): Promise<LintResult> {
  const { cwd = ".", config, baseline, schemas, fix, rules = [] } = options;
  const catalogue = new Catalogue([...RULES, ...rules]);
  const workspace = await openWorkspace(resolve(cwd), catalogue, config);
  const run = await runLint({ workspace, paths: [paths].flat(), baseline, schemas, fix }, catalogue);
  if (run.failures.length > 0) throw new Error(run.failures.join("\n"));
  return { files: run.files, findings: run.findings.map(toFinding) };
}
