import { forEachChild, parse, type SyntaxNode } from "unbash";
import type { McpServer } from "./model.js";

/** Programs that only start another, and the words that they take before it. */
const LAUNCHER = /^(?:npx|pnpx|bunx|npm|pnpm|yarn|bun|node|env|cmd|sh|bash|zsh|exec|dlx|x|run)$/;
const OPTION_OR_VARIABLE = /^(?:-|\/[a-z]$|\w+=)/i;
const OPTION_WITH_VALUE = /^(?:-p|--package|--prefix|-C|--dir|--cwd|--registry)$/;
/** `aclint`, `aclint@1.2`, `github:owner/aclint#v1`, or the command's own file. */
const ACLINT = /^(?!@)(?:.*\/)?(?:aclint(?:\.git)?(?:[@#][^/:]*)?|lib\/cli\/main\.cjs)$/;

/** `aclint`, from the PATH, the project or the registry, with no option that could load other code. */
const PLAIN_START =
  /^(?:cmd \/c )?(?:(?:npx|pnpx|bunx|(?:npm|pnpm|yarn)(?: exec| dlx)?)(?:\.cmd)? (?:-y |--yes |--no |--no-install )?)?(?:(?:\.\/)?node_modules\/\.bin\/)?aclint(?:\.cmd|@[\w.^~-]+)?(?: --)? mcp run(?: |$)/;

/** Whether a gateway is surely ours. Anyone can call a script or a repository `aclint`. */
export const isPlainlyStarted = (gateway: readonly string[]) => PLAIN_START.test(gateway.join(" "));

/** The words of a server's command line. A gateway's that is written as one string is split as a shell would. */
export function commandLineOf({ command, args }: McpServer): string[] {
  const words = command === undefined ? [...args] : [command, ...args];
  // The shell of Windows has other rules for quoting, so an operator is one wherever it stands.
  const isCmd = words.some((word) => /(?:^|[\\/])cmd(?:\.exe)?(?:\s|$)/i.test(word));
  const isScript = (word: string) => /\smcp\s+run\s/.test(word) && !(isCmd && /[&|]/.test(word));
  return words.flatMap((word) => (isScript(word) ? (wordsOfOneCommand(word) ?? word) : word));
}

/** Nothing if the script may run more than one command, as with `&&`, `|` or `$(…)`. */
function wordsOfOneCommand(script: string): string[] | undefined {
  const { commands, errors } = parse(script);
  const command = commands.length === 1 && !commands[0]?.background ? commands[0]?.command : undefined;
  if (errors?.length || command?.type !== "Command" || hasScript(command)) return undefined;
  return [...command.prefix, command.name ?? [], ...command.suffix].flat().map((part) => {
    const written = script.slice(part.pos, part.end);
    // With no quotes, a backslash is more likely part of a Windows path than an escape.
    return part.type === "Word" && /["']/.test(written) ? part.value : written;
  });
}

function hasScript(node: SyntaxNode): boolean {
  let found = /^(?:(?:Command|Arithmetic)Expansion|ProcessSubstitution)$/.test(node.type);
  forEachChild(node, (child) => (found ||= hasScript(child)));
  return found;
}

/** For a server behind `aclint mcp run … -- COMMAND`: the words up to the `--`, and the command after it. */
export function gatewayOf(server: McpServer): { gateway: string[]; command: string[] } | undefined {
  const words = commandLineOf(server);
  const programs = words.map((word) => word.replaceAll("\\", "/").replace(/\.(?:cmd|exe)$/i, ""));
  const program = programs.findIndex(
    (word, index) =>
      !LAUNCHER.test(word.slice(word.lastIndexOf("/") + 1)) &&
      !OPTION_OR_VARIABLE.test(word) &&
      !OPTION_WITH_VALUE.test(words[index - 1] ?? ""),
  );
  // `npm exec aclint -- mcp run` has a `--` of its own.
  const first = program + (words[program + 1] === "--" ? 2 : 1);
  const end = words.indexOf("--", first);
  const runs = ACLINT.test(programs[program] ?? "") && words[first] === "mcp" && words[first + 1] === "run";
  return runs && end > 0 ? { gateway: words.slice(0, end), command: words.slice(end + 1) } : undefined;
}

export const enforces = (started: ReturnType<typeof gatewayOf>) =>
  started?.gateway.includes("--observe") === false;
