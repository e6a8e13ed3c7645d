import { dirname } from "node:path";
import type { AgentBuilder } from "../builder.js";
import { hooks } from "../hooks.js";
import {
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
  pluginTarget,
  prefixTarget,
  type Read,
  rules,
  target,
  widensIfOff,
  widensIfOn,
} from "../keys.js";
import type { Decision } from "../permissions.js";
import type { Client } from "../project.js";
import type { Setting } from "../setting.js";
import { variables } from "./shared.js";

/** With nothing set, the folder's trust decides between the first two. */
export const sandboxMode = as(
  "sandbox_mode",
  level("read-only|:read-only = workspace-write|:workspace danger-full-access|:danger-full-access", {
    "workspace-write": ["run", "edit"],
    ":workspace": ["run", "edit"],
    "danger-full-access": ["run", "edit", "fetch"],
    ":danger-full-access": ["run", "edit", "fetch"],
  }),
);

export const approvalPolicy = as("approval_policy", level("untrusted =on-request on-failure never"));

const webSearch = as("web_search", level("disabled|false =cached indexed live|true"));

/** A file in `.codex/agents` is read as a sub-agent. Any other is compared whole. */
const otherConfig: Read = (setting, into) => {
  const file = into.files.find(dirname(setting.at.file), setting.text);
  if (!file) compared(setting, into);
  else if (!/\.codex[\\/]agents[\\/]/.test(file))
    compared(setting.with(into.files.settings(file).value), into);
};

export const codexConfig = keys(
  {
    "sandbox_mode default_permissions": sandboxMode,
    approval_policy: approvalPolicy,
    approvals_reviewer: level("=user auto_review"),
    sandbox_workspace_write: keys({
      network_access: widensIfOn,
      writable_roots: folders("allow", "sandbox-write"),
      "exclude_tmpdir_env_var exclude_slash_tmp": narrowsIfOn,
    }),
    web_search: webSearch,
    tools: keys({ web_search: webSearch }, "view_image experimental_request_user_input"),
    allow_login_shell: narrowsIfOff,
    shell_environment_policy: keys({
      inherit: level("none core =all"),
      exclude: rules("deny", "secret"),
      set: variables,
    }),
    features: keys(
      {
        "hooks codex_hooks": as("features.hooks", widensIfOff),
        "web_search web_search_request": webSearch,
        shell_tool: narrowsIfOff,
      },
      `personality fast_mode undo steer shell_snapshot unified_exec collab collaboration_modes multi_agent* child_agents_md
      prevent_idle_sleep remote_models runtime_metrics sqlite enable_request_compression responses_websockets*
      powershell_utf8 memories goals`,
    ),
    agents: keys(
      {},
      "max_* default_subagent_* job_max_runtime_seconds interrupt_message enabled",
      keys({ config_file: otherConfig }, "description nickname_candidates"),
    ),
    projects: eachEntry((folder, project, into) => {
      if (project.get("trust_level").text !== "untrusted")
        into.rule("allow", target("trust", folder), project);
    }),
    hooks,
    notify: command,
    plugins: eachEntry((name, plugin, into) => {
      if (plugin.get("enabled").value !== false) into.rule("allow", pluginTarget(name), plugin);
      keys({}, "enabled")(plugin, into);
    }),
    // The reader of MCP servers has these.
    mcp_servers: harmless,
  },
  `name description nickname_candidates model review_model model_context_window model_auto_compact_* model_reasoning_*
  plan_mode_reasoning_effort model_verbosity model_supports_* model_max_output_tokens personality service_tier *instructions
  *instructions_file *compact_prompt* include_* commit_attribution project_doc_* tool_output_token_limit
  background_terminal_max_timeout history file_opener tui notice desktop memories ghost_snapshot *_agent_reasoning
  suppress_unstable_features_warning check_for_update_on_startup disable_paste_burst analytics feedback
  disable_response_storage preferred_auth_method windows_wsl_setup_acknowledged`,
);

/** With no sandbox, only the policy `untrusted` still asks before a command. */
export function settleCodex(agent: AgentBuilder): AgentBuilder {
  const levelOf = (name: string) => agent.levels.get(name) ?? agent.base?.levels.get(name);
  const own = agent.levels.get("sandbox_mode");
  agent.isSandboxed = !levelOf("sandbox_mode")?.value.endsWith("danger-full-access");
  if (own && levelOf("approval_policy")?.value === "untrusted")
    agent.levels.set("sandbox_mode", { ...own, allows: [] });
  return agent;
}

const DECISION_OF = new Map<string, Decision>([
  ["allow", "allow"],
  ["prompt", "ask"],
  ["forbidden", "deny"],
]);
const MAX_PREFIXES = 500;

/** `prefix_rule(pattern = ["git", ["push", "pull"]], decision = "prompt")`. */
function prefixRule(call: Setting, into: AgentBuilder): boolean {
  const argument = (index: number, name: string) =>
    call.get("args").items[index] ?? call.get("keywords").get(name);
  const decision = DECISION_OF.get(argument(1, "decision").text || "allow");
  const tokens = argument(0, "pattern").items.map(({ items }) => items.map(({ text }) => text));
  const amount = tokens.reduce((product, { length }) => product * length, 1);
  if (call.get("call").text !== "prefix_rule" || !decision || tokens.length === 0 || amount > MAX_PREFIXES)
    return false;
  const prefixes = tokens.reduce((starts, words) =>
    starts.flatMap((start) => words.map((word) => `${start} ${word}`)),
  );
  for (const prefix of prefixes) into.rule(decision, prefixTarget(prefix), call);
  return true;
}

const starlarkRules: Read = (statements, into) => {
  for (const statement of statements.items)
    if (!prefixRule(statement, into)) compared(statement.with(statement.value, "computed rules"), into);
};

export const codex: Client = {
  id: "codex",
  files: /\.codex\/(?:config\.toml|hooks\.json|rules\/[^/]+\.rules|agents\/.+\.toml)/,
  read(project) {
    const main = project.settings("Codex", [
      [/^\.codex\/config\.toml$/, codexConfig],
      [/\.rules$/, starlarkRules],
      [/hooks\.json$/, keys({ hooks }, "description version")],
    ]);
    return [main, ...project.each("sub-agent", /^\.codex\/agents\//, codexConfig, main)].map(settleCodex);
  },
};
