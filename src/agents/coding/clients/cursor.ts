import { hooks } from "../hooks.js";
import { keys, rules, target, withholdsIfOn } from "../keys.js";
import { ANY, starred, withArguments } from "../patterns.js";
import type { Target } from "../permissions.js";
import type { Client } from "../project.js";
import { DESCRIPTIVE } from "./shared.js";
import { partsOf, pathPatterns } from "./claude-rules.js";

/** `git` is every git command, and `npm:install*` gives the arguments. */
function commandTarget(text: string): Target {
  // The colon of `npm run test:unit` is a part of the command.
  const [, program = text, args = "*"] = /^([^\s:]+):(.*)$/s.exec(text) ?? [];
  if (args !== "*") return target("run", `${program} ${args}`);
  const start = program.replace(/[ :]\*$/, "");
  return target("run", `${start} *`, withArguments(starred(start)));
}

const cursorTarget = (isLimit: boolean) => (rule: string) => {
  const { tool, specifier = "*" } = partsOf(rule);
  const paths = specifier === "*" ? [ANY] : pathPatterns(specifier.replace(/^\/(?!\/)/, "//"), isLimit);
  if (tool === "Shell") return commandTarget(specifier);
  if (tool === "Read" || tool === "Write") return target(tool === "Read" ? "read" : "edit", specifier, paths);
  if (tool === "WebFetch") return target("fetch", specifier.toLowerCase());
  return target("use", tool === "Mcp" ? specifier.toLowerCase() : rule);
};

const cli = keys(
  {
    permissions: keys({
      allow: rules("allow", cursorTarget(false)),
      deny: rules("deny", cursorTarget(true)),
    }),
  },
  "version editor model hasChangedDefaultModel attribution display notifications hints",
);

const allowlists = keys({
  terminalAllowlist: rules("allow", commandTarget),
  mcpAllowlist: rules("allow", (rule) => target("use", rule.toLowerCase())),
});

export const cursor: Client = {
  id: "cursor",
  files: /\.cursor\/(?:(?:cli|cli-config|permissions|hooks|sandbox)\.json|agents\/.+\.md)/,
  read(project) {
    const main = project.settings("Cursor", [
      [/^\.cursor\/cli(?:-config)?\.json$/, cli],
      [/^\.cursor\/permissions\.json$/, allowlists],
      [/^\.cursor\/hooks\.json$/, keys({ hooks }, "version description")],
      [/^\.cursor\/sandbox\.json$/, keys({})],
    ]);
    const subAgent = keys({ readonly: withholdsIfOn(["run", "edit"]) }, `${DESCRIPTIVE} is_background tools`);
    return [main, ...project.each("sub-agent", /\.md$/, subAgent, main)];
  },
};
