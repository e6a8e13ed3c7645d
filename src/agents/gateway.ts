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

/** The words of a server's command line. One that is written as a single string is split at its spaces. */
export function commandLineOf({ command, args }: McpServer): string[] {
  const words = command === undefined ? [...args] : [command, ...args];
  // With `&&`, `;` or `|` a shell would run more than the gateway.
  const isScript = (word: string) => /\smcp\s+run\s/.test(word) && !/[;&|`\n]|\$\(/.test(word);
  return words.flatMap((word) => (isScript(word) ? word.trim().split(/\s+/) : word));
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
