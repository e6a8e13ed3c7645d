/** The command lines of the agents' CLIs, read with the same parts as their settings. */
import { parseLooseJson } from "../../data/json.js";
import type { AgentBuilder } from "../builder.js";
import { claudeRules, claudeSettings, permissionMode, toolList } from "../clients/claude.js";
import { approvalPolicy, codexConfig, sandboxMode } from "../clients/codex.js";
import {
  allowedServers,
  allowedTools,
  approvalMode,
  geminiSandbox,
  includeDirectories,
} from "../clients/gemini.js";
import { all, compared, folders, keys, pluginTarget, type Read, rules, split, started } from "../keys.js";
import type { Setting } from "../setting.js";
import { UNKNOWN } from "./expressions.js";

/** Reads each flag with the words that follow it. `setting` holds the list of words. */
function flags(table: Readonly<Record<string, Read>>, harmlessFlags: string): Read {
  // The prompt may follow a flag that takes no value.
  const other: Read = (flag, into) =>
    compared(
      flag.with(flag.items.map(({ text }) => text).filter((text) => /^[^\s]*$|^[{[]/.test(text))),
      into,
    );
  const read = keys(table, harmlessFlags, other);
  return (setting, into) => {
    const groups: [flag: string, values: string[]][] = [];
    for (const { text } of setting.items) {
      const [, flag, value] = /^(--?[a-zA-Z][\w-]*)(?:=(.*))?$/s.exec(text) ?? [];
      const last = groups.at(-1);
      // It may stand for any flags, unless it is the first value of one.
      const isUnknown = text.replace(UNKNOWN, "") === "" && text !== "" && last?.[1].length !== 0;
      if (flag) groups.push([flag, value === undefined ? [] : [value]]);
      else if (isUnknown) compared(setting.with(text, "computed arguments"), into);
      else last?.[1].push(text);
    }
    for (const [flag, values] of groups) read(setting.with({ [flag]: values }, ""), into);
  };
}

const first =
  (read: Read): Read =>
  (setting, into) =>
    read(setting.with(setting.items[0]?.value), into);
/** An expression may stand for several modes. A prompt that follows has spaces, and a mode has none. */
const eachMode =
  (read: Read): Read =>
  (setting, into) => {
    for (const [index, item] of setting.items.entries())
      if (index === 0 || /^[a-z:][\w-]*$/i.test(item.text)) read(item, into);
  };
/** A rule may be written with spaces and no quotes, so the words are joined before they are split. */
const joined =
  (read: Read): Read =>
  (setting, into) =>
    read(setting.with(setting.items.map(({ text }) => text).join(" ")), into);
export const set =
  (value: unknown, read: Read): Read =>
  (setting, into) =>
    read(setting.with(value), into);

const STRING_OR_UNKNOWN = new RegExp(String.raw`"(?:[^"\\]|\\.)*"|${UNKNOWN.source}`, "g");

/** JSON, or the path of a file that holds it. */
export const inlineOrFile =
  (read: Read): Read =>
  (setting, into) => {
    const text = setting.text.trim();
    if (text === "") return;
    const file = text.startsWith("{")
      ? undefined
      : into.files.find(into.identity.home, text.replace(/^‹[^›]*›\//, ""));
    if (file) {
      read(into.files.settings(file), into);
      return;
    }
    const {
      documents: [top],
      mistake,
    } = parseLooseJson(
      text.replace(STRING_OR_UNKNOWN, (part) => (part.startsWith('"') ? part : `"${part}"`)),
    );
    if (top && !mistake) read(setting.with(top.value, ""), into);
    else compared(setting, into);
  };

export const mcpConfig = inlineOrFile(keys({ mcpServers: started("MCP server") }));

export const claudeSettingsInput = inlineOrFile(
  all(claudeSettings, (setting, into) => started("MCP server")(setting.get("mcpServers"), into)),
);

export const claudeFlags = flags(
  {
    "--allowedTools --allowed-tools": joined(split(claudeRules("allow"))),
    "--disallowedTools --disallowed-tools": joined(split(claudeRules("deny"))),
    "--tools": joined((setting, into) => setting.text === "default" || toolList(setting, into)),
    "--permission-mode": eachMode(permissionMode),
    "--dangerously-skip-permissions": set("bypassPermissions", permissionMode),
    "--add-dir": folders("allow", "enter"),
    "--settings": first(claudeSettingsInput),
    "--mcp-config": (setting, into) => setting.items.forEach((item) => mcpConfig(item, into)),
    "--plugin-dir": rules("allow", pluginTarget),
  },
  `-p --print --model --fallback-model --effort --max-* --*system-prompt* --output-format --input-format --json-schema
  --verbose --debug --include-partial-messages --no-session-persistence --session-id --resume -r --continue -c --name`,
);

/** `-c sandbox_workspace_write.network_access=true`. */
function override(setting: Setting, into: AgentBuilder): void {
  const [path = "", written = ""] = setting.text.split(/=(.*)/s);
  const {
    documents: [top],
    mistake,
  } = parseLooseJson(written);
  const value = top && !mistake ? top.value : written.replace(/^'(.*)'$/s, "$1");
  const config = setting.with(
    path.split(".").reduceRight((inner, key) => ({ [key.trim()]: inner }), value),
    "",
  );
  codexConfig(config, into);
  if (config.get("mcp_servers").isSet) compared(config.get("mcp_servers"), into);
}

export const codexFlags = flags(
  {
    "--sandbox -s": eachMode(sandboxMode),
    "--full-auto --approve-for-me": set("workspace-write", sandboxMode),
    "--dangerously-bypass-approvals-and-sandbox --yolo": set("danger-full-access", sandboxMode),
    "--ask-for-approval -a": eachMode(approvalPolicy),
    "--add-dir": first(folders("allow", "sandbox-write")),
    "--config -c": first(override),
  },
  "-m --model -i --image --json --color -o --output-* --skip-git-repo-check --ephemeral --strict-config --base --title",
);

export const geminiFlags = flags(
  {
    "--yolo -y": set("yolo", approvalMode),
    "--approval-mode": eachMode(approvalMode),
    "--allowed-tools": joined((setting, into) =>
      allowedTools(setting.with(setting.words.map(({ value }) => value)), into),
    ),
    "--allowed-mcp-server-names": joined(split(allowedServers)),
    "--include-directories": joined(split(includeDirectories)),
    "--sandbox -s": set(true, geminiSandbox),
  },
  "-p --prompt -m --model -o --output-format -d --debug",
);
