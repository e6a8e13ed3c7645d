import type { Effect } from "../../model.js";
import {
  argument,
  type Call,
  callerName,
  elementsOf,
  entriesOf,
  type Framework,
  has,
  hasUnknownSpread,
  isNamed,
  type Known,
  NOTHING,
  eachNow,
  type Opening,
  option,
  optionsOf,
  stringsOf,
  textOf,
  union,
  type Value,
} from "../framework.js";
import { serversIn } from "../mcp-servers.js";

const BUILT_IN = new Map<string, Effect>([
  ...[
    "Read",
    "Glob",
    "Grep",
    "LS",
    "NotebookRead",
    "WebFetch",
    "WebSearch",
    "BashOutput",
    "AskUserQuestion",
  ].map((name) => [name, "read"] as const),
  ...["Bash", "KillBash", "KillShell", "Write", "Edit", "MultiEdit", "NotebookEdit"].map(
    (name) => [name, "destructive"] as const,
  ),
]);

const isLocalServer = (server: Known) => isNamed(server, "createSdkMcpServer", "create_sdk_mcp_server");

/** JavaScript passes its options to `query`. Python makes them with a class. */
function optionsIn(call: Call) {
  if (call.source.isPython) return /^Claude\w+Options$/.test(call.name) ? call : undefined;
  return isNamed(call, "query", "startup")
    ? option(call, "options")
    : /(create|resume)Session$/.test(call.name)
      ? call
      : undefined;
}

/** `Bash(git log:*)` is a rule for the tool `Bash`. */
const toolOf = (rule: string) => rule.replace(/\(.*/s, "");

/** With no list in `tools`, every built-in tool is offered. `allowedTools` only waives approval. */
const isRestricted = (options: Value) =>
  has(options, "tools") && optionsOf(option(options, "tools")).every(({ kind }) => kind === "list");

/** `mcp__mail__*` is no single tool. */
function builtIn(rule: string) {
  const name = toolOf(rule);
  const isTool = /^[\w-]+$/.test(name) && !/^mcp__(?!.+__)/.test(name);
  return isTool ? { effect: BUILT_IN.get(name), isGuess: true } : undefined;
}

export const claudeAgentSdk: Framework = {
  id: "claude-agent-sdk",
  packages: /^(@anthropic-ai\/claude-(agent-sdk|code)|claude_(agent|code)_sdk)\./,
  words: /claude.(agent.sdk|code)/,
  options: {
    understood: "tools mcp_servers",
    harmless:
      "resume resume_session_at continue continue_conversation fork_session persist_session stderr max_buffer_size",
    allows: "allowed_tools",
    denies: "disallowed_tools",
  },

  // tool("peek", "text", shape, run)
  // @tool("peek", "text", shape)
  tool: (call) =>
    isNamed(call, "tool") && {
      name: argument(call, 0, "name"),
      schema: argument(call, 2, "input_schema"),
      settings: call.args[4] ?? call.keywords ?? NOTHING,
    },

  // createSdkMcpServer({ name: "box", tools: [peek] })
  toolset: (call) =>
    isLocalServer(call) && {
      tools: option(call, "tools"),
      rename: (name) => `mcp__${textOf(option(call, "name")) ?? textOf(call.args[0]) ?? "?"}__${name}`,
    },

  // query({ options: { mcpServers: { mail: box }, allowedTools: ["Bash"] } })
  agent(call) {
    const options = optionsIn(call);
    if (!options) return undefined;
    const common = { agent: callerName(call), settings: options, isModelCall: true };
    // The server goes by its key, and not by its own name.
    const servers = entriesOf(option(options, "mcpServers", "mcp_servers")).flatMap(({ key, value }) =>
      optionsOf(value).some(isLocalServer)
        ? {
            ...common,
            tools: eachNow(value, (server) => (isLocalServer(server) ? option(server, "tools") : NOTHING)),
            rename: (name: string) => `mcp__${textOf(key) ?? "?"}__${name}`,
          }
        : [],
    );
    const helpers = entriesOf(option(options, "agents")).map(({ value }) => option(value, "tools"));
    const lists = [option(options, "tools"), option(options, "allowedTools", "allowed_tools"), ...helpers];
    const denied = stringsOf(
      union(elementsOf(option(options, "disallowedTools", "disallowed_tools"), call)),
    ).map((rule) => rule.value);
    const offered = optionsOf(union(elementsOf(union([option(options, "tools"), ...helpers]), call)));
    const isLeftOut = (rule: string) =>
      isRestricted(options) &&
      !rule.startsWith("mcp__") &&
      offered.every((one) => one.kind === "literal" && toolOf(String(one.value)) !== toolOf(rule));
    const tools = eachNow(union(lists), (list) => (list.kind === "dict" ? NOTHING : list));
    return [
      ...servers,
      {
        ...common,
        tools,
        builtIn: (rule) =>
          denied.includes(rule) ||
          isLeftOut(rule) ||
          servers.some(({ rename }) => rule.startsWith(rename("")))
            ? undefined
            : builtIn(rule),
        rename: toolOf,
      },
    ];
  },

  open(call) {
    const options = optionsIn(call);
    if (!options) return undefined;
    const servers = option(options, "mcpServers", "mcp_servers");
    const open: (Opening | false)[] = serversIn(servers, isLocalServer);
    const mode = stringsOf(option(options, "permissionMode", "permission_mode")).find(({ value }) =>
      /^(bypassPermissions|acceptEdits)$/.test(value),
    );
    const sources = option(options, "settingSources", "setting_sources");
    return [
      ...open,
      !isRestricted(options) && {
        reason: "with no list in `tools`, every built-in tool is offered",
        key: "built-in tools",
      },
      // With no list, it loads all of them.
      (sources === NOTHING || elementsOf(sources, call).length > 0) && {
        reason: "settings files can add tools and servers",
        key: "settings files",
        option: "settingSources",
      },
      // mcp_servers="servers.json"
      stringsOf(servers).length > 0 && {
        reason: "its servers come from a file",
        key: "servers file",
        implied: { file: servers },
      },
      hasUnknownSpread(options) && {
        reason: "options that cannot be worked out may add tools",
        key: "computed",
        option: "...",
      },
      mode && {
        reason: `the permission mode ${mode.value} runs tools without asking`,
        key: `permission mode ${mode.value}`,
        option: "permissionMode",
        at: mode,
      },
    ];
  },
};
