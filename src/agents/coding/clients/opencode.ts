import { basename } from "node:path";
import { isMap } from "../../../base/data.js";
import { startOfFile } from "../../place.js";
import { shownRule } from "../../redact.js";
import type { AgentBuilder } from "../builder.js";
import { digestOf } from "../digest.js";
import {
  all,
  command,
  compared,
  eachEntry,
  harmless,
  keys,
  level,
  pluginTarget,
  type Read,
  rules,
  target,
  unknownValue,
  withholdsIfOn,
} from "../keys.js";
import { covers, literal, wildcards, withOptionalEnd } from "../patterns.js";
import { type Action, CALLS, type Decision, type Inherited, type Rule, type Target } from "../permissions.js";
import type { Client, Project } from "../project.js";
import type { Setting } from "../setting.js";
import { DESCRIPTIVE, inlineCommands } from "./shared.js";

const ACTION_OF = new Map<string, Action>([
  ["bash", "run"],
  ["edit", "edit"],
  ["webfetch", "fetch"],
  ["read", "read"],
  ["external_directory", "enter"],
]);

/** Both the tool and the pattern may have wildcards. */
function targetsOf(tool: string, pattern: string): Target[] {
  const [name, patterns] = [wildcards(tool), withOptionalEnd(wildcards(pattern))];
  const builtIn = [...ACTION_OF]
    .filter(([known]) => covers(name, literal(known)))
    .map(([, action]) => target(action, pattern, patterns));
  if (ACTION_OF.has(tool)) return builtIn;
  const calls = tool === "*" && pattern === "*" ? patterns : patterns.map((one) => `${name}(${one})`);
  return [...builtIn, target("use", pattern === "*" ? tool : `${tool}(${pattern})`, calls)];
}

/** The last match wins, so each rule goes before those that were read earlier. */
function add(decision: Decision, tool: string, pattern: string, setting: Setting, into: AgentBuilder): void {
  const layer = into.identity.role === "settings" ? 0 : -1e6;
  into.rule(decision, targetsOf(tool, pattern), setting, layer - into.rules.length);
}

function decide(tool: string, pattern: string, setting: Setting, into: AgentBuilder): void {
  const { text } = setting;
  if (text === "allow" || text === "ask" || text === "deny") add(text, tool, pattern, setting, into);
  else
    unknownValue(["allow", "ask", "deny"])(
      setting.with(setting.value, `permission.${tool}.${shownRule(pattern)}`),
      into,
    );
}

const permission: Read = (setting, into) => {
  if (setting.isSet && !isMap(setting.value)) decide("*", "*", setting, into);
  for (const [tool, forTool] of setting.entries) {
    if (!isMap(forTool.value)) decide(tool, "*", forTool, into);
    for (const [pattern, entry] of forTool.entries) decide(tool, pattern, entry, into);
  }
};

/** The older form, over which `permission` is laid. */
const switches = eachEntry((tool, setting, into) =>
  add(
    setting.value === false ? "deny" : "allow",
    tool.replace(/^(?:write|patch|multiedit)$/, "edit"),
    "*",
    setting,
    into,
  ),
);

const rulesOf: Read = (setting, into) => {
  switches(setting.get("tools"), into);
  permission(setting.get("permission"), into);
};

const DEFAULTS: Inherited = {
  levels: new Map(),
  rules: (
    [
      ["allow", "read", "*.env.example"],
      ["ask", "read", "*.env.*"],
      ["ask", "read", "*.env"],
      ["ask", "external_directory", "*"],
      ["ask", "doom_loop", "*"],
      ["allow", "*", "*"],
    ] as const
  ).flatMap(([decision, tool, pattern]) =>
    targetsOf(tool, pattern).map((one): Rule => ({ ...one, decision, order: 1 })),
  ),
};

/** The built-in agent `plan` may not edit, unless some settings say otherwise. */
const PLAN: Rule[] = targetsOf("edit", "*").map((one) => ({ ...one, decision: "deny", order: 0.5 }));

const subAgent = all(
  rulesOf,
  keys(
    { disable: withholdsIfOn(CALLS) },
    `${DESCRIPTIVE} tools permission mode variant temperature top_p prompt hidden steps maxSteps options reasoning* thinking textVerbosity`,
  ),
);

const programs =
  (kind: string): Read =>
  (setting, into) => {
    if (setting.value === true) compared(setting, into);
    for (const [name, entry] of setting.entries)
      if (entry.get("command").isSet) into.command(`${kind} "${shownRule(name)}"`, entry);
  };

const config = all(
  rulesOf,
  keys(
    {
      plugin: rules("allow", pluginTarget),
      formatter: programs("formatter"),
      lsp: programs("language server"),
      shell: command,
      share: level("disabled =manual auto"),
      command: eachEntry((name, setting, into) => {
        for (const [, code] of setting.get("template").text.matchAll(/!`([^`]+)`/g))
          into.command(`inline command of "${shownRule(name)}"`, setting.with(code));
      }),
      provider: keys(
        {},
        "",
        keys({ options: keys({}, "timeout *Timeout setCacheKey apiKey") }, "name models whitelist blacklist"),
      ),
      experimental: keys(
        {},
        "disable_paste_summary batch_tool openTelemetry continue_loop_on_deny mcp_timeout",
      ),
      // These are read elsewhere.
      "tools permission agent mode mcp mcpServers": harmless,
    },
    `model small_model username logLevel theme keybinds tui layout autoupdate snapshot watcher instructions compaction
    tool_output attachment subagent_depth disabled_providers enabled_providers skills`,
  ),
);

const CONFIG = /opencode\.jsonc?$/;

/** One agent may be set both in the configuration and in a page of its own. */
function subAgentsOf(project: Project, main: AgentBuilder): AgentBuilder[] {
  const inConfig = project.pathsOf(CONFIG).flatMap((file) => {
    const top = project.files.settings(file);
    return [...top.get("mode").entries, ...top.get("agent").entries];
  });
  const inPages = project
    .pathsOf(/^\.opencode\/(?:agent|mode)s?\//)
    .map(
      (file) =>
        [file.replace(/^.*\.opencode[\\/]\w+[\\/]|\.md$/gi, ""), project.files.settings(file)] as const,
    );
  const agents = new Map<string, AgentBuilder>();
  for (const [name, setting] of [...inConfig, ...inPages]) {
    const base = name === "plan" ? { rules: PLAN, levels: main.levels, base: main } : main;
    const agent = agents.get(name) ?? project.agent(name, "sub-agent", setting.at, base);
    agent.isBuiltIn = /^(?:build|plan|general|explore)$/.test(name);
    agents.set(name, agent);
    subAgent(setting.with(setting.value, ""), agent);
  }
  return [...agents.values()];
}

export const opencode: Client = {
  id: "opencode",
  files:
    /(?:\.opencode\/)?\.?opencode\.jsonc?|\.opencode\/(?:(?:agent|mode|command)s?\/.+\.md|(?:plugin|tool)s?\/[^/]+\.[jt]s)/,
  read(project) {
    const main = project.settings("opencode", [[CONFIG, config]], DEFAULTS);
    // It loads every script in these folders as it starts.
    for (const file of project.pathsOf(/\.[jt]s$/)) {
      const scripts = new Map([[file, digestOf(project.files.text(file))]]);

      main.commands.push({
        trigger: `plugin "${basename(file)}"`,
        code: "",
        settings: "",
        blocks: true,
        isPrompt: false,
        scripts,
        at: startOfFile(file),
      });
    }
    const page = all(keys({}, `${DESCRIPTIVE} variant subtask agent`), inlineCommands);
    return [
      main,
      ...subAgentsOf(project, main),
      ...project.each("skill", /^\.opencode\/commands?\//, page, main),
    ];
  },
};
