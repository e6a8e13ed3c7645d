/** One thing that an agent can do, in the terms that an auditor asks in. */
import { groupByKeys } from "../../base/group.js";
import { quote } from "../../base/text/escape.js";
import { someOf } from "../../base/text/phrases.js";
import { CALLS } from "../coding/permissions.js";
import { type Allowance, mayDo, type PermissionsSummary } from "../coding/summary.js";
import { type Danger, DANGERS, type FileAndLine, type ListedTool } from "../listed.js";
import type { Capability, Effect } from "../model.js";
import type { AgentSummary, Given, GivenTool } from "../summary.js";

/** The worst is 0. */
export const rankOf = (danger: Danger) => DANGERS.indexOf(danger);

export interface Power {
  /** A `rule` is what a coding agent may do unasked, and a `hook` what it starts by itself. */
  readonly kind: "tool" | "server" | "open" | "rule" | "hook";
  readonly name: string;
  readonly place: FileAndLine;
  readonly effect?: Effect;
  /** `a shell`, `api.example.com`. */
  readonly reaches: readonly string[];
  /** What the model's arguments decide: `"command" decides a shell command`. */
  readonly steering: readonly string[];
  /** What stands between the model and it, or why nothing does. */
  readonly holder?: string;
  readonly held: "always" | "partly" | "never";
  /** If nothing held it. */
  readonly danger: Danger;
  /** Follows "it can". */
  readonly phrase: string;
}

interface Harm {
  readonly clause: string;
  readonly danger: Danger;
}

type Holding = Pick<Power, "holder" | "held">;

/** For each capability: what it reaches, what an argument may decide, and how dangerous that is. */
const CAPABILITIES: Readonly<Record<Capability | "shell", readonly [string, string, Danger]>> = {
  shell: ["a shell", "a shell command", "critical"],
  eval: ["an interpreter", "code that is run", "critical"],
  exec: ["other programs", "a program's command line", "high"],
  sql: ["a database", "SQL", "high"],
  "fs-write": ["files (writing)", "a path to write", "high"],
  "fs-read": ["files (reading)", "a path to read", "medium"],
  net: ["the network", "a host", "medium"],
};

const EFFECTS: Readonly<Record<Effect, Harm>> = {
  destructive: { clause: "which is destructive", danger: "high" },
  write: { clause: "which changes things", danger: "medium" },
  unknown: { clause: "whose effect is unknown", danger: "medium" },
  read: { clause: "which only reads", danger: "low" },
};

/** A library's shell has no code in view, so it is known by its name. */
const SHELL =
  /^(?:(?:local|run|execute)[_-]?)?(?:bash|shell|terminal|python[_-]?repl)(?:[_-]?(?:tool|command))?$/i;

function harmsOf({ name, effect, stake, reaches }: ListedTool): Harm[] {
  const isShell = effect === "destructive" && reaches.length === 0 && SHELL.test(name);
  return [
    ...(isShell ? [{ clause: "which runs what it is given", danger: "critical" } as const] : []),
    ...(stake ? [{ clause: `which ${stake}`, danger: "high" } as const] : []),
    EFFECTS[effect],
  ];
}

export function powerOfTool(tool: ListedTool, given?: GivenTool<FileAndLine>): Power {
  const { name, file, line, effect } = tool;
  const byKind = groupByKeys(tool.reaches, ({ capability, shell }) => [shell ? "shell" : capability]);
  const found = Object.entries(CAPABILITIES).flatMap(([kind, [reached, decided, danger]]) => {
    const calls = byKind.get(kind) ?? [];
    const names = [...new Set(calls.flatMap((call) => call.arguments))];
    const steering =
      names.length > 0 ? `${someOf(names)} ${names.length > 1 ? "decide" : "decides"} ${decided}` : undefined;
    return calls.length > 0 ? { reaches: calls.map(({ host }) => host ?? reached), steering, danger } : [];
  });
  const steered = found.flatMap(({ steering, danger }) =>
    steering ? { clause: `where ${steering}`, danger } : [],
  );
  const worst = [...steered, ...harmsOf(tool)].reduce((a, b) =>
    rankOf(b.danger) < rankOf(a.danger) ? b : a,
  );
  return {
    kind: "tool",
    name,
    place: { file, line },
    effect,
    reaches: [...new Set(found.flatMap(({ reaches }) => reaches))],
    steering: found.flatMap(({ steering }) => steering ?? []),
    ...holdingOf(tool, given),
    danger: worst.danger,
    phrase: `call ${quote(name)}, ${worst.clause}`,
  };
}

const LIMITS = {
  refused: ["the contract refuses it", "always"],
  approval: ["an approval in the contract", "always"],
  condition: ["an approval in the contract, for some calls", "partly"],
  allow_if: ["an allow_if in the contract", "partly"],
} as const;

function holdingOf({ approval, action, limit }: ListedTool, given?: GivenTool<FileAndLine>): Holding {
  const stated = action === false ? "refused" : limit;
  const [holder, held] = stated ? LIMITS[stated] : [];
  if (given?.isEnforced && held === "always") return { holder, held };
  if (approval && !given?.approvalIsConditional) return { holder: approval, held: "always" };
  if (given?.isEnforced && held) return { holder, held };
  if (approval) return { holder: `${approval}, for some calls`, held: "partly" };
  if (given?.isEnforced && action === undefined)
    return { holder: "aclint's enforcer, whose contract is not in view", held: "partly" };
  return { holder: held && "its contract has a limit, which is not enforced here", held: "never" };
}

export function powersOf(
  agent: AgentSummary<FileAndLine>,
  listedAs: (tool: GivenTool<FileAndLine>) => ListedTool | undefined,
): Power[] {
  const unlisted = (
    holder: string,
    { isEnforced }: Given,
  ): Omit<Power, "kind" | "name" | "place" | "phrase"> => ({
    reaches: [],
    steering: [],
    danger: "medium",
    ...(isEnforced ? { holder, held: "partly" } : { held: "never" }),
  });
  return [
    ...agent.tools.flatMap((given) => {
      const tool = listedAs(given);
      return tool ? powerOfTool(tool, given) : [];
    }),
    ...(agent.permissions ? powersOfRules(agent.permissions) : []),
    ...agent.servers.map((server): Power => {
      const { name, place } = server;
      const phrase = `call any tool of the MCP server ${quote(name)}`;
      const power = { kind: "server", name, place, phrase, ...unlisted("aclint's gateway", server) } as const;
      return server.isListed
        ? { ...power, danger: "low", phrase: `call the tools that its contract lets ${quote(name)} offer` }
        : power;
    }),
    ...agent.open.map((open): Power => {
      const { reason: name, place } = open;
      const phrase = `call tools that cannot be listed (${name})`;
      return { kind: "open", name, place, phrase, ...unlisted("aclint's enforcer", open) };
    }),
  ];
}

function powersOfRules(permissions: PermissionsSummary<FileAndLine>): Power[] {
  const { allowed, inEffect = allowed, commands, isSandboxed } = permissions;
  const none = { reaches: [], steering: [], held: "never" } as const;
  // Hundreds of narrow rules are one power, as they are one line of the list.
  const groups = groupByKeys(inEffect, (one) => [`${one.action} ${dangerOfRule(one)}`]);
  const rules = [...groups.values()].flatMap((group): Power | [] => {
    const [first] = group;
    if (!first) return [];
    const name = mayDo(group).join();
    const isCall = CALLS.includes(first.action);
    const isBoxed = isSandboxed && (first.action === "run" || first.action === "edit");
    return {
      ...none,
      ...(isBoxed && { holder: "a sandbox", held: "partly" }),
      kind: "rule",
      name,
      place: first.place,
      danger: dangerOfRule(first),
      phrase: isCall ? `${name} without asking` : name,
    };
  });
  const hooks = commands.map(({ trigger: name, place }): Power => ({
    ...none,
    kind: "hook",
    name,
    place,
    danger: "low",
    phrase: `start its ${name}`,
  }));
  return [...rules, ...hooks];
}

const OF_COMMANDS = { any: "critical", code: "critical", some: "medium", one: "low" } as const;

function dangerOfRule({ action, breadth, target = "write" }: Allowance<unknown>): Danger {
  if (action === "run" || action === "escape") return OF_COMMANDS[breadth];
  if (action === "secret" || (action === "edit" && breadth === "any")) return "high";
  if (action === "token") return /\bwrite\b/.test(target) ? "medium" : "low";
  return action === "edit" || action === "fetch" || action === "use" || action === "output"
    ? "medium"
    : "low";
}
