// The one command that is an ES module: it imports a user's gate, which must share the library's classes.
import type { Check } from "../../harness/check.js";
import { falsify } from "../../harness/falsify.js";
import { checksAsAnnotations, checksAsRules, checksAsText } from "../../report/checks.js";
import { asJson } from "../../report/json.js";
import { asSarif } from "../../report/sarif.js";
import { findContractFiles } from "../../check/workspace/contract-files.js";
import { fromRepositoryRoot, relativeTo } from "../../repository/paths.js";
import { openWorkspace } from "../../check/workspace/workspace.js";
import { catalogueFor } from "./catalogue.js";
import { commandIn } from "./command-list.js";
import { defineCommand, type ExitStatus, runCommand } from "./command.js";
import { hostingUserCode } from "./user-code.js";
import { print, say, wantsColour } from "./output.js";
import { identityPassword } from "./password.js";

const command = defineCommand({
  usage: "falsify [options] [files, folders or globs...]",
  operands: [0, Infinity],
  flags: {
    url: { value: "URL", help: "Test this inbox, not the bundled guard" },
    module: { value: "FILE", help: "Test the gate that this module exports, not the bundled enforcer" },
    "allow-remote": { help: "Let --url name a host other than loopback" },
    format: { choices: ["text", "json", "sarif"], help: "How to report" },
    config: { value: "FILE", help: "Use this configuration, not the nearest aclint.config.yaml" },
  },
  async run({ url, module, format, config, "allow-remote": allowRemote }, paths) {
    const inboxOnly = url !== undefined && module === undefined && paths.length === 0;
    const { files, failures, notice } = inboxOnly
      ? { files: [], failures: [] }
      : await discover(paths, config);
    failures.forEach(say);
    const work = () => falsify({ files, url, module, allowRemote, password: identityPassword });
    const checks = await (module === undefined ? work() : hostingUserCode(work));
    print(report(checks, format, failures));
    if (notice) say(notice);
    return failures.length > 0 ? 2 : checks.every(({ passed }) => passed) ? 0 : 1;
  },
});

export const run = (args: string[]): Promise<ExitStatus> =>
  runCommand(() => command(args.slice(1), commandIn(args)?.[1] ?? ""));

async function discover(paths: string[], config: string | undefined) {
  const cwd = process.cwd();
  const { files, failures } = findContractFiles(paths, await openWorkspace(cwd, catalogueFor(), config));
  // The guard can be tested anywhere, so a bare search that finds nothing is no failure.
  const isEmpty = paths.length === 0 && files.length === 0 && failures.length === 1;
  return {
    files: files.map((file) => relativeTo(cwd, file)),
    failures: isEmpty ? [] : failures,
    notice: isEmpty ? "no contracts were found here, so only the guard was tested" : undefined,
  };
}

function report(
  checks: readonly Check[],
  format: "text" | "json" | "sarif",
  failures: readonly string[],
): string {
  if (format === "text") return checksAsText(checks, wantsColour());
  if (format === "json") return asJson({ checks });
  return asSarif(
    checksAsRules(checks),
    checksAsAnnotations(checks, fromRepositoryRoot(process.cwd())),
    failures,
  );
}
