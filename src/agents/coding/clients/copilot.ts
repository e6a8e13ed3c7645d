import { isMap } from "../../../base/data.js";
import { hooks } from "../hooks.js";
import {
  as,
  compared,
  eachEntry,
  keys,
  level,
  narrowsIfOff,
  only,
  type Read,
  started,
  target,
  widensIfOn,
} from "../keys.js";
import { ANY, literal, opaque, pathGlob, starred } from "../patterns.js";
import { CALLS, type Target } from "../permissions.js";
import { everything } from "../policy.js";
import type { Client } from "../project.js";
import type { Setting } from "../setting.js";
import { DESCRIPTIVE, plugins } from "./shared.js";

const REGEX = /^\/(.+)\/([dgimsuvy]*)$/s;
const MATCHES_ALL = /^\^?\(?(?:\.|\[\\s\\S\])[*+]\)?\$?$/;

/** A plain key matches the start of a command, up to the end of a word: `git` matches `git-lfs`, and not `gitk`. */
function commandTarget(key: string): Target {
  const [, source] = REGEX.exec(key) ?? [];
  if (source !== undefined)
    return MATCHES_ALL.test(source) ? everything("run") : target("run", key, [opaque(key)]);
  const start = literal(key);
  return target("run", `${key} *`, [start, ...[" ", "-", ".", "/", ":"].map((end) => start + end + ANY)]);
}

const terminalRules = (isInverted: boolean) =>
  eachEntry((key, setting, into) => {
    const value = isMap(setting.value) ? setting.get("approve").value : setting.value;
    const whole = commandTarget(key);
    // A rule for the whole line approves more than one for each of its commands.
    const isLine = setting.get("matchCommandLine").value === true && whole.text !== undefined;
    const rule = isLine ? { ...whole, patterns: [opaque(`line ${key}`)] } : whole;
    // `null` takes away a rule of the defaults, which may be one that asks.
    if (typeof value !== "boolean")
      compared(setting.with(setting.value, "chat.tools.terminal.autoApprove"), into);
    else if (value || !isInverted) into.rule(value && !isInverted ? "allow" : "ask", rule, setting);
  });

const approves = ({ value }: Setting) => value === true;

/** Only these of an editor's settings concern its agent. */
const ABOUT_AGENT =
  /^(?:chat\.(?:tools|agent\.(?:sandbox|terminal|network|\w*NetworkDomains)|permissions|defaultConfiguration|mcp\.(?:access|autostart)|hook|use\w*Hooks|plugin)|claudeCode\.(?:allow|initial|environment|claudeProcess))|^(?:chat|github\.copilot|gemini\w*|cursor|claude\w*)\..*(?:autoApprove|autoAccept|allowList|denyList|yolo|dangerous|bypass)/i;

/** VS Code takes `{ "chat": { "tools": … } }` for `"chat.tools"`. */
const other: Read = (setting, into) => {
  if (
    ABOUT_AGENT.test(setting.name) &&
    !/^chat\.tools(?:\.\w+)?$/.test(isMap(setting.value) ? setting.name : "")
  )
    compared(setting, into);
  else if (/^(?:chat|github)\b/.test(setting.name))
    for (const [, child] of setting.entries)
      editorSettings(child.with({ [child.name]: child.value }, ""), into);
};

const editorSettings: Read = keys(
  {
    [`chat.tools.terminal.autoApprove chat.agent.terminal.autoApprove chat.agent.terminal.allowList
    github.copilot.chat.agent.terminal.allowList`]: terminalRules(false),
    "chat.agent.terminal.denyList github.copilot.chat.agent.terminal.denyList": terminalRules(true),
    "chat.tools.urls.autoApprove": eachEntry((url, setting, into) =>
      ["Request", "Response"].forEach((part) => {
        const isApproved = approves(isMap(setting.value) ? setting.get(`approve${part}`) : setting);
        into.rule(isApproved ? "allow" : "ask", target("fetch", url, [`${part} ${starred(url)}`]), setting);
      }),
    ),
    // The last match wins, and every file is approved unless a rule says otherwise.
    "chat.tools.edits.autoApprove": (setting, into) =>
      setting.entries.forEach(([glob, entry], index) =>
        into.rule(
          approves(entry) ? "allow" : "ask",
          target("edit", glob, glob === "**/*" ? [ANY] : pathGlob(`./${glob}`)),
          entry,
          -index,
        ),
      ),
    "chat.tools.global.autoApprove chat.tools.autoApprove": as(
      "chat.tools.global.autoApprove",
      level("=false true", { true: CALLS }),
    ),
    "chat.permissions.default": level("=default autoApprove|autopilot", {
      autoApprove: CALLS,
      autopilot: CALLS,
    }),
    "chat.tools.terminal.ignoreDefaultAutoApproveRules chat.tools.terminal.autoReplyToPrompts": widensIfOn,
    "chat.tools.terminal.enableAutoApprove chat.tools.terminal.autoApproveWorkspaceNpmScripts": narrowsIfOff,
    "chat.tools.terminal.blockDetectedFileWrites": level("all =outsideWorkspace never"),
    "chat.agent.sandbox.enabled chat.tools.terminal.sandbox.enabled": (setting, into) => {
      into.isSandboxed = /^(?:true|on)$/.test(setting.text);
      as("chat.agent.sandbox.enabled", level("true|on allowNetwork =false|off"))(setting, into);
    },
  },
  "chat.tools.todos.* chat.tools.terminal.outputLocation",
  other,
);

/** A file that speaks of no agent is an editor's alone, so a mistake in it is no open place. */
const MENTIONS_CHAT = /"(?:chat|github\.copilot|claude|gemini|cursor)|\\u00/i;

const within =
  (...path: string[]): Read =>
  (top, into) => {
    const settings = top.below(path);
    editorSettings(settings.with(settings.value, ""), into);
  };

export const vsCode: Client = {
  id: "vscode",
  files: /\.vscode\/settings\.json|[^/]+\.code-workspace|\.devcontainer(?:\/(?:[^/]+\/)?devcontainer)?\.json/,
  marker: MENTIONS_CHAT,
  read: (project) => [
    project.settings("VS Code", [
      [/devcontainer\.json$/, within("customizations", "vscode", "settings")],
      [/\.code-workspace$/, within("settings")],
      [/settings\.json$/, within()],
    ]),
  ],
};

const ALIASES = new Map(
  Object.entries({
    execute: "shell bash powershell",
    read: "notebookread",
    edit: "multiedit write notebookedit",
    search: "grep glob",
    agent: "custom-agent task",
    web: "websearch webfetch",
    todo: "todowrite todos",
  }).flatMap(([name, aliases]) => aliases.split(" ").map((alias) => [alias, name])),
);

/** A set of tools, such as `github` or `edit`, holds those that are written below it. */
const tools = only("have", (written) => {
  const name = (ALIASES.get(written.toLowerCase()) ?? written.toLowerCase()).replace(/\/\*$/, "");
  return target("have", written, [starred(name), `${starred(name)}/${ANY}`]);
});

const customAgent = keys(
  {
    tools,
    "mcp-servers": started("MCP server"),
    hooks,
    agents: only("delegate"),
    // A prompt may also name a custom agent, which is compared where it is defined.
    "agent mode": (setting, into) =>
      /^(?:ask|plan|edit)$/.test(setting.text) &&
      only("delegate")(setting.with(setting.text === "edit" ? ["ask", "edit"] : "ask"), into),
  },
  `${DESCRIPTIVE} handoffs target user-invo* disable-model-invocation infer`,
);

export const copilot: Client = {
  id: "copilot",
  files:
    /\.github\/(?:(?:agents|chatmodes)\/.+\.md|prompts\/.+\.prompt\.md|hooks\/.+\.json|copilot\/settings(?:\.local)?\.json)/,
  read(project) {
    const settings = keys(
      { hooks, enabledPlugins: plugins, disableAllHooks: widensIfOn },
      "version description model effortLevel companyAnnouncements",
    );
    const main = project.settings("Copilot", [[/\.json$/, settings]]);
    return [
      main,
      ...project.each("sub-agent", /^\.github\/(?:agents|chatmodes)\//, customAgent, main),
      ...project.each("skill", /^\.github\/prompts\//, customAgent, main),
    ];
  },
};
