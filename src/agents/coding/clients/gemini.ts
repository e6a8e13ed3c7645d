import { basename } from "node:path";
import { isMap } from "../../../base/data.js";
import type { AgentBuilder } from "../builder.js";
import { hooks } from "../hooks.js";
import {
  all,
  as,
  command,
  compared,
  folders,
  harmless,
  keys,
  level,
  narrowsIfOff,
  narrowsIfOn,
  only,
  prefixTarget,
  type Read,
  rules,
  started,
  target,
  widensIfOff,
  widensIfOn,
} from "../keys.js";
import { opaque } from "../patterns.js";
import { type Action, CALLS, type Decision, type Rule, type Target } from "../permissions.js";
import { everything } from "../policy.js";
import type { Client } from "../project.js";
import { DESCRIPTIVE } from "./shared.js";

const SHELL = /^(?:run_shell_command|ShellTool|Shell)$/;
const ACTION_OF: readonly (readonly [RegExp, Action])[] = [
  [SHELL, "run"],
  [/^(?:web_fetch|WebFetchTool)$/, "fetch"],
];
const NEVER_ASKED =
  /^(?:read_|list_dir|glob|grep|search_file|google_web|write_todos|(?:LS|Glob|Grep|Read\w+|WebSearch)Tool)/;

/** `run_shell_command(git)` is a prefix. On any other tool, what stands in brackets is dropped. */
function geminiTarget(rule: string): Target {
  const [, tool = rule, prefix = ""] = /^([^(]*)\((.*)\)$/s.exec(rule) ?? [];
  const action = ACTION_OF.find(([name]) => name.test(tool))?.[1];
  if (action === "run" && prefix.trim() !== "") return prefixTarget(prefix.trim());
  return action ? everything(action) : target("use", tool);
}

export const allowedTools = rules("allow", geminiTarget);

/** A prefix in `tools.allowed` also denies every other command. That matters only where they would run unasked. */
export const settleGemini: Read = (setting, into) => {
  const allowing = into.rules.filter(({ action, decision }) => action === "run" && decision === "allow");
  const isCore = ({ order }: Rule) => order === CORE;
  const isUnasked = into.identity.role === "workflow" || allowing.some(isCore);
  if (isUnasked && allowing.some((rule) => !isCore(rule) && rule.text !== undefined))
    into.rule("deny", everything("run"), setting, CORE - 1);
};

/** Where the rules of `tools.core` stand: after those that exclude, ask or allow. */
const CORE = 4;

/** It approves what it names, and denies all else. */
const coreTools: Read = (setting, into) => {
  if (!setting.isSet) return;
  for (const item of setting.items)
    into.rule(NEVER_ASKED.test(item.text) ? "unset" : "allow", geminiTarget(item.text.trim()), item, CORE);
  into.rule("deny", (["run", "edit", "fetch", "use"] as const).map(everything), setting, CORE + 1);
};

const server = (name: string) => target("use", `mcp_${name}_*`);
export const allowedServers: Read = (setting, into) => {
  rules("allow", server, CORE + 2)(setting, into);
  only("load")(setting, into);
};

export const approvalMode = as(
  "the approval mode",
  level("plan =default auto_edit yolo", { auto_edit: ["edit"], yolo: CALLS }),
);

/** It is a switch, the name of a program that makes sandboxes, or a map. */
export const geminiSandbox = as("tools.sandbox", (setting, into) => {
  const isOn = isMap(setting.value)
    ? setting.get("enabled").value === true
    : /^(?!false$|0$)./.test(setting.text);
  narrowsIfOn(setting.with(isOn), into);
  into.isSandboxed = isOn;
  if (isMap(setting.value))
    keys({ networkAccess: widensIfOn, allowedPaths: folders("allow", "sandbox-write") }, "enabled")(
      setting,
      into,
    );
});

const excluded = rules("deny", geminiTarget);
const discovery = as("tools.discoveryCommand", command);
const call = as("tools.callCommand", command);
const serverCommand = as("mcp.serverCommand", command);
const autoAccept = as("tools.autoAccept", widensIfOn);
const fileFiltering = as(
  "context.fileFiltering",
  keys({ "respectGitIgnore respectGeminiIgnore": widensIfOff }, "enable* disableFuzzySearch"),
);
export const includeDirectories = folders("allow", "enter");

export const geminiSettings = keys(
  {
    general: keys({ defaultApprovalMode: approvalMode }, "*"),
    tools: keys(
      {
        allowed: allowedTools,
        core: coreTools,
        exclude: excluded,
        confirmationRequired: rules("ask", geminiTarget),
        approvalMode,
        autoAccept,
        sandbox: geminiSandbox,
        sandboxNetworkAccess: widensIfOn,
        sandboxAllowedPaths: folders("allow", "sandbox-write"),
        discoveryCommand: discovery,
        callCommand: call,
        shell: keys({ pager: command }, "*"),
      },
      "useRipgrep truncate* enableToolOutputTruncation disableLLMCorrection",
    ),
    mcp: keys({ serverCommand, allowed: allowedServers, excluded: rules("deny", server) }),
    context: keys({ includeDirectories, fileFiltering }, "*"),
    security: keys({
      "toolSandboxing disableYoloMode disableAlwaysAllow blockGitExtensions": narrowsIfOn,
      "enablePermanentToolApproval autoAddToPolicyByDefault": widensIfOn,
      folderTrust: keys({ enabled: widensIfOff }),
    }),
    hooks,
    hooksConfig: keys({ enabled: widensIfOff }, "notifications"),
    skills: keys({ enabled: narrowsIfOff }, "disabled"),
    telemetry: keys({ otlpEndpoint: compared }, "*"),
    advanced: keys({}, "autoConfigureMemory dnsResolutionOrder bugCommand"),
    experimental: keys(
      {},
      "plan skills enableAgents worktrees taskTracker modelSteering autoMemory *Profile voice* useOSC52* contextManagement jitContext memoryManager topicUpdateNarration codebaseInvestigatorSettings",
    ),
    // The reader of MCP servers has those of a settings file.
    mcpServers: (setting, into) =>
      (into.identity.role === "settings" ? harmless : started("MCP server"))(setting, into),
    // The names from before the settings were nested.
    allowedTools,
    coreTools,
    excludeTools: excluded,
    autoAccept,
    sandbox: geminiSandbox,
    toolDiscoveryCommand: discovery,
    toolCallCommand: call,
    mcpServerCommand: serverCommand,
    allowMCPServers: allowedServers,
    excludeMCPServers: rules("deny", server),
    includeDirectories,
    fileFiltering,
  },
  `ui output ide ideMode privacy billing model modelConfigs contextManagement useWriteTodos accessibility bugCommand
  chatCompression checkpointing contextFileName customThemes theme disableAutoUpdate disableUpdateNag hide* show* debug
  maxSessionTurns memory* preferredEditor summarizeToolOutput usageStatisticsEnabled useRipgrep vimMode`,
);

const DECISION_OF = new Map<string, Decision>([
  ["allow", "allow"],
  ["ask_user", "ask"],
  ["deny", "deny"],
]);

const DOTFILES = [".zshrc", ".bashrc", ".profile", ".vimrc", ".gitconfig", ".tmux.conf"];

const holdsDotfiles = ({ identity: { home }, files }: AgentBuilder) =>
  /dotfiles/i.test(basename(files.root)) || DOTFILES.some((name) => files.find(home, name));

/** A project's policies are not loaded, but a repository of dotfiles installs the same files for its user. */
const policy: Read = (rule, into) => {
  const decision = DECISION_OF.get(rule.get("decision").text);
  if (!decision) {
    compared(rule, into);
    return;
  }
  const texts = (key: string) => rule.get(key).items.map(({ text }) => text);
  const prefixes = texts("commandPrefix");
  const tools = prefixes.length > 0 ? prefixes.map((prefix) => `Shell(${prefix})`) : texts("toolName");
  const targets = tools.length === 0 || tools.includes("*") ? CALLS.map(everything) : tools.map(geminiTarget);
  // Any other key, such as a regular expression or a mode, picks out some of those calls.
  const others = rule.entries.filter(
    ([key]) => !/^(?:decision|priority|toolName|commandPrefix|name|deny_?message)$/i.test(key),
  );
  const condition = JSON.stringify(others.map(([key, { value }]) => [key, value]).sort());
  const narrowed = targets.map((one) =>
    others.length === 0
      ? one
      : {
          ...one,
          patterns: [opaque(one.patterns.join() + condition)],
          text: `some of ${one.text ?? "its calls"}`,
        },
  );
  if (decision !== "allow" && !holdsDotfiles(into) && into.flaws.every(({ at }) => at.file !== rule.at.file))
    into.flaw(
      rule.get("decision"),
      "Gemini CLI does not load a project's policies, so this rule limits nothing",
      "write tools.exclude or tools.confirmationRequired in .gemini/settings.json",
    );
  const strictness = { deny: 0, ask: 0.1, allow: 0.2, unset: 0 }[decision];
  into.rule(
    decision,
    narrowed,
    rule.get("decision"),
    1e6 - (Number(rule.get("priority").value) || 0) + strictness,
  );
};

const policies = keys({ rule: (list, into) => list.items.forEach((rule) => policy(rule, into)) });

function listedTool(name: string): Target {
  const listed = target("have", name);
  if (name === "*") return listed;
  if (NEVER_ASKED.test(name)) return { ...listed, calls: ["read"] };
  // A mode lets these edit, and a rule names them as any other tool.
  const edits = /^(?:write_file|replace)$/.test(name);
  return { ...listed, calls: edits ? ["edit", "use"] : [geminiTarget(name).action] };
}

const subAgent = keys(
  { tools: only("have", listedTool), "mcpServers mcp_servers": started("MCP server") },
  `${DESCRIPTIVE} temperature max_turns timeout_mins`,
);

export const gemini: Client = {
  id: "gemini-cli",
  files: /\.gemini\/(?:settings\.json|policies\/[^/]+\.toml|agents\/[^/]+\.md)/,
  read(project) {
    const main = project.settings("Gemini CLI", [
      [/settings\.json$/, all(geminiSettings, settleGemini)],
      [/\.toml$/, policies],
    ]);
    return [main, ...project.each("sub-agent", /\.md$/, subAgent, main)];
  },
};
