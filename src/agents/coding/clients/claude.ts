import { quote } from "../../../base/text/escape.js";
import { shownRule } from "../../redact.js";
import type { AgentBuilder } from "../builder.js";
import { hooks } from "../hooks.js";
import {
  all,
  as,
  command,
  compared,
  eachEntry,
  folders,
  harmless,
  keys,
  level,
  narrowsIfOff,
  narrowsIfOn,
  only,
  outrank,
  type Read,
  rules,
  split,
  started,
  target,
  widensIfOn,
} from "../keys.js";
import { CALLS, type Decision } from "../permissions.js";
import { coversTarget } from "../policy.js";
import type { Client } from "../project.js";
import { claudeTargets, LIKE_EDIT, listedTool, partsOf, whyIgnored } from "./claude-rules.js";
import { DESCRIPTIVE, inlineCommands, plugins, variables } from "./shared.js";

export const claudeRules =
  (decision: Decision): Read =>
  (setting, into) => {
    const isIgnored = (rule: string) => decision !== "allow" && whyIgnored(rule) !== undefined;
    rules(decision, (rule) => (isIgnored(rule) ? [] : claudeTargets(rule, decision)))(setting, into);
    for (const item of setting.items.filter(({ text }) => isIgnored(text))) {
      const [why, help = ""] = whyIgnored(item.text) ?? [];
      // People often write both forms, and then the limit holds.
      const { tool, specifier = "*" } = partsOf(item.text);
      const proper = tool === "Glob" ? "Read" : tool.replace(LIKE_EDIT, "Edit");
      const meant = claudeTargets(`${proper}(${specifier})`, decision);
      if (
        meant.every((one) => into.rules.some((rule) => rule.decision !== "allow" && coversTarget(rule, one)))
      )
        continue;
      into.flaw(
        item,
        `the ${decision} rule ${quote(shownRule(item.text))} limits nothing: ${String(why)}`,
        help,
      );
    }
  };

const MODE = "the permission mode";

export const permissionMode = as(
  MODE,
  level("plan|dontAsk =default|manual acceptEdits auto bypassPermissions", {
    acceptEdits: ["edit"],
    bypassPermissions: CALLS,
  }),
);

/** A key in the wrong place, or of another kind of file. */
const misplaced = (proper: string): Read =>
  all(compared, (setting, into) =>
    into.flaw(
      setting,
      `Claude Code ignores the key ${quote(setting.name)} here, so it limits nothing`,
      `move its rules to ${proper}`,
    ),
  );

const disabled = level("disable =");

const sandbox = keys(
  {
    "enabled failIfUnavailable": narrowsIfOn,
    "autoAllowBashIfSandboxed allowUnsandboxedCommands": narrowsIfOff,
    "enableWeakerNestedSandbox enableWeakerNetworkIsolation allowAppleEvents": widensIfOn,
    excludedCommands: rules("allow", (text) =>
      claudeTargets(`Bash(${text})`, "allow").map((one) => ({ ...one, action: "escape" })),
    ),
    filesystem: keys({
      allowWrite: folders("allow", "sandbox-write"),
      denyWrite: folders("deny", "sandbox-write"),
      // The longer path decides, and a denial wins a tie.
      allowRead: folders("allow", "sandbox-read", (path) => 0.5 - path.length),
      denyRead: folders("deny", "sandbox-read", (path) => -path.length),
      disabled: widensIfOn,
    }),
    network: keys({
      "allowedDomains allowUnixSockets allowMachLookup": rules("allow", "connect"),
      deniedDomains: rules("deny", "connect"),
      "allowAllUnixSockets allowLocalBinding": widensIfOn,
      strictAllowlist: narrowsIfOn,
    }),
  },
  "ignoreViolations",
);

const statusLine: Read = (setting, into) =>
  keys({ command: as(setting.name, command) }, "type padding refreshInterval hideVimModeIndicator")(
    setting,
    into,
  );

export const claudeSettings = keys(
  {
    permissions: keys({
      allow: claudeRules("allow"),
      ask: claudeRules("ask"),
      deny: claudeRules("deny"),
      defaultMode: permissionMode,
      additionalDirectories: folders("allow", "enter"),
      "disableBypassPermissionsMode disableAutoMode": disabled,
      "denied disallow disallowed block blocked denyList deniedTools disallowedTools":
        misplaced("permissions.deny"),
    }),
    "deny denyList deniedTools disallowedTools blockedCommands": misplaced("permissions.deny"),
    sandbox,
    hooks,
    env: variables,
    enabledPlugins: plugins,
    extraKnownMarketplaces: eachEntry((name, setting, into) =>
      into.command(`plugin marketplace "${shownRule(name)}"`, setting.get("source")),
    ),
    enabledMcpjsonServers: rules("allow", (name) => target("load", `server ${name}`)),
    disabledMcpjsonServers: rules("deny", (name) => target("load", `server ${name}`)),
    "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper processWrapper":
      command,
    "statusLine subagentStatusLine fileSuggestion": statusLine,
    [`enableAllProjectMcpServers disableAllHooks skipWebFetchPreflight skipDangerousModePermissionPrompt
    skipAutoPermissionPrompt remoteControlAtStartup enableArtifact enableWorkflows`]: widensIfOn,
    [`disableSkillShellExecution disableBundledSkills disableArtifact disableClaudeAiConnectors disableRemoteControl
    disableWorkflows`]: narrowsIfOn,
    disableAutoMode: disabled,
    worktree: keys({}, "baseRef sparsePaths symlinkDirectories"),
    // The reader of MCP servers has these.
    mcpServers: harmless,
  },
  `model *Model availableModels enforceAvailableModels modelOverrides effortLevel alwaysThinkingEnabled fastMode* attribution
  includeCoAuthoredBy includeGitInstructions outputStyle language theme tui verbose viewMode editorMode vim* voice* spinner*
  show* terminal* syntaxHighlightingDisabled prefersReducedMotion spellcheck autoScrollEnabled autoCompact* autoMemoryEnabled
  autoDreamEnabled autoUpdates* autoConnectIde autoInstallIdeExtension minimumVersion cleanupPeriodDays companyAnnouncements
  claudeMd claudeMdExcludes plansDirectory respectGitignore fileCheckpointingEnabled feedbackSurvey* *NotifEnabled
  preferredNotifChannel promptSuggestionEnabled awaySummaryEnabled prUrlTemplate skillListing* teammateMode diffTool
  defaultShell askUserQuestionTimeout description`,
);

/** Commands in a sandbox are not asked about, so to switch it on both narrows and widens. */
export function settleSandbox(agent: AgentBuilder): void {
  const enabled = agent.levels.get("sandbox.enabled");
  const name = "sandbox.autoAllowBashIfSandboxed";
  const isAsked = agent.levels.get(name)?.value === "false";

  agent.isSandboxed = enabled?.value === "true";
  if (enabled && agent.isSandboxed && !isAsked)
    agent.levels.set(name, { ...enabled, rank: 1, allows: ["run"] });
}

export const toolList = only("have", listedTool);

const subAgent = keys(
  {
    tools: toolList,
    disallowedTools: split(claudeRules("deny")),
    permissionMode,
    hooks,
    mcpServers: started("MCP server"),
    // It comes with the tools that keep it.
    memory: (setting, into) => split(rules("unset", listedTool))(setting.with("Read Write Edit"), into),
    "allowed-tools allowedTools allowed_tools": (setting, into) =>
      into.flaw(
        setting,
        `a sub-agent ignores ${quote(setting.name)}, so that list limits nothing`,
        'rename the key to "tools"',
      ),
  },
  `${DESCRIPTIVE} maxTurns background initialPrompt skills isolation`,
);

const skill = keys(
  {
    "allowed-tools": split(claudeRules("allow")),
    "disallowed-tools": split(claudeRules("deny")),
    "disable-model-invocation": narrowsIfOn,
    hooks,
  },
  `${DESCRIPTIVE} user-invocable user_invocable background paths globs context agent shell`,
);

export const claudeCode: Client = {
  id: "claude-code",
  files: /\.claude\/(?:settings(?:\.local)?\.json|(?:agents|commands)\/.+\.md|skills\/.+\/SKILL\.md)/,
  read(project) {
    const main = project.settings("Claude Code", [
      [/^\.claude\/settings\.json$/, claudeSettings],
      [/^\.claude\/settings\.local\.json$/, all(outrank, claudeSettings)],
    ]);
    settleSandbox(main);
    const mode = main.levels.get(MODE);
    if (mode) main.levels.set(MODE, { ...mode, bindsSubAgents: true });
    return [
      main,
      ...project.each("sub-agent", /^\.claude\/agents\//, subAgent, main),
      ...project.each("skill", /^\.claude\/(?:commands|skills)\//, all(skill, inlineCommands), main),
    ];
  },
};

/** The skills that several agents load. Some of them take `allowed-tools` as Claude Code does. */
export const sharedSkills: Client = {
  id: "agent-skills",
  yieldsTo: claudeCode.id,
  files: /\.(?:agents|github|codex|cursor|gemini|opencode)\/skills?\/.+\/SKILL\.md/,
  read: (project) =>
    project.each("skill", /./, keys({ "allowed-tools": split(claudeRules("allow")), hooks }, "*")),
};
