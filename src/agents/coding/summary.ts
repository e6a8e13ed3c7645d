/** What a coding agent may do, as the list and the rules see it. No part of it may hold a secret. */
import { escapeRegExp, quote } from "../../base/text/escape.js";
import { groupByKeys } from "../../base/group.js";
import type { Place as Written } from "../model.js";
import { ANY, isExact } from "./patterns.js";
import {
  type Action,
  ACTIONS,
  CALLS,
  type Inherited,
  type Level,
  type Permissions,
  phraseOf,
  type Role,
  type Rule,
  someRules,
} from "./permissions.js";
import { coversTarget, everything, inOrder, isWider, shadowOf } from "./policy.js";
import { type Exposure, exposureOf } from "./workflows/exposure.js";

/** `any` is all of its kind. For a command, `code` is a program that runs whatever it is given, such as `python`. */
export type Breadth = "any" | "code" | "some" | "one";
const BREADTHS: readonly Breadth[] = ["any", "code", "some", "one"];

/** Something that the agent may do without asking, or that its workflow gives it. */
export interface Allowance<Place> {
  readonly action: Action;
  /** The rule, as far as it holds no secret. None if it is about everything. */
  readonly target?: string;
  readonly breadth: Breadth;
  /** No setting says so: the agent does it unless it is told not to. */
  readonly isDefault: boolean;
  readonly place: Place;
}

export interface PermissionsSummary<Place> {
  readonly role: Role;
  /** The broadest first. A sub-agent or a skill has only what it adds to its parent's. */
  readonly allowed: readonly Allowance<Place>[];
  /** Only for a sub-agent: its own and what it inherits, as far as it has the tools for them. */
  readonly inEffect?: readonly Allowance<Place>[];
  /** How many of its rules deny or ask. */
  readonly limits: number;
  readonly isSandboxed: boolean;
  /** Its hooks, and whatever else it starts by itself. */
  readonly commands: readonly { readonly trigger: string; readonly place: Place }[];
  /** What looks like a limit, and is none. */
  readonly flaws: readonly { readonly message: string; readonly help: string; readonly place: Place }[];
  /** Only for a workflow's agent. */
  readonly exposure?: Exposure;
}

/** A shell, or a program that only starts another. */
const SHELL = new RegExp(
  `^(?:[A-Z_]+=[^ ]* )*(?:/(?:usr/)?bin/)?(?:(?:ba|z|da)?sh(?: -c)?|env|eval|exec|sudo|xargs) ?${ANY}$`,
);
const INTERPRETER = new RegExp(
  `^(?:python3?(?: -[cm])?|node(?: -e)?|deno|bunx?|ruby|perl|php|npx|uvx?|uv run|pwsh|docker(?: run)?) ?${ANY}$`,
);

function breadthOf({ action, patterns, text }: Rule): Breadth {
  const runs = (program: RegExp) => action === "run" && patterns.some((pattern) => program.test(pattern));
  if (text === undefined || runs(SHELL)) return "any";
  return runs(INTERPRETER) ? "code" : patterns.every(isExact) ? "one" : "some";
}

/** A mode acts as a rule that comes after all others. */
const rulesOfModes = (levels: Iterable<Level>): Rule[] =>
  [...levels].flatMap(({ allows, at }) =>
    allows.map((action) => ({ ...everything(action), decision: "allow", order: Infinity, at })),
  );

/** The wanted rules that allow something, without those that another overrules or covers. The broadest come first. */
function allowedAmong(ordered: readonly Rule[], isWanted: (rule: Rule) => boolean = () => true): Rule[] {
  const allowing = ordered.filter(
    (rule) => rule.decision === "allow" && isWanted(rule) && !isOverruled(rule, ordered),
  );
  const actions = Object.keys(ACTIONS);
  const weightOf = (rule: Rule) => [
    actions.indexOf(rule.action),
    BREADTHS.indexOf(breadthOf(rule)),
    rule.text?.split(/[\s/]/).length ?? 0,
  ];
  return allowing
    .filter(
      (rule, index) =>
        !allowing.some(
          (other, at) => coversTarget(other, rule) && (at < index || !coversTarget(rule, other)),
        ),
    )
    .map((rule) => ({ rule, weight: weightOf(rule).reduce((sum, part) => sum * 1000 + part) }))
    .sort((a, b) => a.weight - b.weight)
    .map(({ rule }) => rule);
}

/** A parent may have hundreds of both rules and sub-agents, so its rules are weighed once. */
const allowedByParent = new WeakMap<Inherited, Rule[]>();

function inheritedBy({ base, rules, levels }: Permissions): Rule[] {
  if (!base) return [];
  const ofParent = inOrder(base);
  const byRules = allowedByParent.get(base) ?? allowedAmong(ofParent);
  allowedByParent.set(base, byRules);
  const modes = [...base.levels].flatMap(([name, level]) =>
    level.bindsSubAgents || !levels.has(name) ? level : [],
  );
  const byModes = rulesOfModes(modes).filter((rule) => !isOverruled(rule, ofParent));
  const own = inOrder({ rules });
  // Where its own rule allows as much, that one stands for the parent's.
  return [...byModes, ...byRules].filter((rule) => shadowOf(rule, own) === undefined);
}

/** The tools that a sub-agent is limited to, if it has a list. */
function listOf({ rules }: Permissions): Rule[] | undefined {
  const list = rules.filter(({ action }) => action === "have");
  const named = list.filter(({ decision }) => decision !== "deny");
  return named.length < list.length ? named : undefined;
}

function kindsOfCall(permissions: Permissions): Action[] {
  const withheld = [...permissions.levels.values()].flatMap(({ withholds = [] }) => withholds);
  const kinds = listOf(permissions)?.flatMap(({ calls = CALLS }) => calls) ?? CALLS;
  return kinds.filter((kind) => !withheld.includes(kind));
}

/** Whether a sub-agent has tools of its parent's server, which a list names as `mcp__db__query` or `db/*`. */
export function inheritsServer(permissions: Permissions, server: string): boolean {
  const names = new RegExp(String.raw`^(?:mcp_+)?(?:\*|${escapeRegExp(server)}(?:$|[_/]))`, "i");
  const isListed = listOf(permissions)?.some(({ text = "*" }) => names.test(text)) ?? true;
  return isListed && kindsOfCall(permissions).includes("use");
}

function inEffectFor(permissions: Permissions, own: readonly Rule[]): Rule[] {
  const kinds = kindsOfCall(permissions);
  const hasTool = ({ action }: Rule) => kinds.includes(action === "escape" ? "run" : action);
  return [
    ...own.filter((rule) => hasTool(rule) || !CALLS.includes(rule.action)),
    ...inheritedBy(permissions).filter(hasTool),
  ];
}

export function summaryOfPermissions<Place>(
  permissions: Permissions,
  agent: Written,
  placeOf: (place: Written) => Place,
): PermissionsSummary<Place> {
  const { role, rules, commands, flaws, isSandboxed } = permissions;
  const modes = rulesOfModes(permissions.levels.values());
  const ordered = [...inOrder(permissions), ...modes];
  const own = new Set(role === "settings" ? ordered : [...rules, ...modes]);
  const allowed = allowedAmong(ordered, (rule) => own.has(rule));
  const allowanceOf = (rule: Rule): Allowance<Place> => ({
    action: rule.action,
    ...(rule.text !== undefined && { target: rule.text }),
    breadth: breadthOf(rule),
    isDefault: rule.at === undefined,
    place: placeOf(rule.at ?? agent),
  });
  const limits = rules.filter(({ decision }) => decision === "deny" || decision === "ask");
  return {
    role,
    allowed: allowed.map(allowanceOf),
    ...(role === "sub-agent" && { inEffect: inEffectFor(permissions, allowed).map(allowanceOf) }),
    limits: new Set(limits.map(({ at }) => at)).size,
    isSandboxed,
    commands: commands.map(({ trigger, at }) => ({ trigger, place: placeOf(at) })),
    flaws: [...flaws, ...defeated(limits, ordered)].map(({ at, ...flaw }) => ({
      ...flaw,
      place: placeOf(at),
    })),
    ...(role === "workflow" && { exposure: exposureOf(permissions) }),
  };
}

/** `run "git *", "npm *" and 40 more`, for each kind of thing in turn. */
export function mayDo(allowed: readonly Allowance<unknown>[]): string[] {
  return Array.from(
    groupByKeys(allowed, ({ action }) => [action]),
    ([action, group]) => {
      const targets = group.flatMap(({ target }) => target ?? []);
      return phraseOf(
        action,
        group.every(({ target }) => target !== undefined) ? someRules(targets) : undefined,
      );
    },
  );
}

const isOverruled = (rule: Rule, ordered: readonly Rule[]) =>
  (shadowOf(rule, ordered) ?? rule).decision !== "allow";

/** The limits that a more lenient rule, of the same settings, always comes before. */
function defeated(limits: readonly Rule[], ordered: readonly Rule[]): Permissions["flaws"] {
  return limits.flatMap((rule) => {
    const winner = shadowOf(rule, ordered);
    // A catch-all is meant to be overruled, for the tools that have a rule of their own.
    const isCatchAll = limits.some((other) => other !== rule && other.at === rule.at);
    if (!rule.at || !winner || !isWider(winner, rule) || isCatchAll || rule.action === "have") return [];
    const [limit, other] = [rule, winner].map(({ action, text }) => phraseOf(action, text && quote(text)));
    return {
      message: `the ${rule.decision} rule to ${String(limit)} limits nothing: the ${winner.decision} rule to ${String(other)} always wins`,
      help: "where the last match wins, put the broad rule first and the exceptions after it",
      at: rule.at,
    };
  });
}
