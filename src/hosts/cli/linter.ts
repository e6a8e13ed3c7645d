// The entry of the one bundle that `lint` and `validate` need, in any thread; see bundles.ts.
import { COMMAND_GROUPS, commandIn, COMMANDS } from "./command-list.js";
import { columns, type ExitStatus, runCommand } from "./command.js";
import { lint, validate } from "./lint.js";
import { whatWasMeant } from "./meant.js";
import { say } from "./output.js";

export { drainAsWorker } from "./parallel.js";

export async function run(args: string[]): Promise<ExitStatus> {
  const [name, summary] = commandIn(args) ?? [];
  if (summary !== undefined)
    return runCommand(() => (name === "validate" ? validate : lint)(args.slice(1), summary));
  const status = await runCommand(() => lint(args, overview()));
  const meant = status === 2 ? whatWasMeant(args) : undefined;
  if (meant) say(meant);
  return status;
}

/** With no command, `--help` introduces them all. */
function overview(): string {
  const width = Math.max(...COMMANDS.map(([name]) => name.length));
  const groups = Object.entries(COMMAND_GROUPS).map(([job, commands]) => {
    const rows = Object.entries(commands).map(([name, summary]) => [name.padEnd(width), summary] as const);
    return `${job}:\n${columns(rows)}`;
  });
  return [
    ...groups,
    "Each has its own --help, and --version prints the version. The options below are lint's.",
  ].join("\n\n");
}
