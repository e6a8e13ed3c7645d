import { CALLS } from "../agents/coding/permissions.js";
import { mayDo, type PermissionsSummary } from "../agents/coding/summary.js";
import type { FileAndLine } from "../agents/listed.js";
import type { CodingAgentSummary } from "../agents/summary.js";
import { groupByKeys } from "../base/group.js";
import { printable, shorten } from "../base/text/escape.js";
import { count } from "../base/text/phrases.js";
import type { Paint } from "./colour.js";
import { EFFECT_WIDTH } from "./tools.js";

/** A repository may have hundreds of skills. */
const MAX_HELPERS = 8;

function triggersOf({ commands }: PermissionsSummary<FileAndLine>): string {
  const groups = groupByKeys(commands, ({ trigger }) => [trigger]);
  return Array.from(groups, ([trigger, { length }]) =>
    length > 1 ? `${trigger} (${length})` : trigger,
  ).join(", ");
}

export function permissionRows(permissions: PermissionsSummary<FileAndLine>, paint: Paint): string[] {
  const { allowed, limits, isSandboxed, exposure, flaws } = permissions;
  const row = (label: string, colour: Parameters<Paint>[0]) => (text: string) =>
    `  ${paint(colour, label.padEnd(EFFECT_WIDTH))}  ${printable(shorten(text, 200))}`;
  const bounds = [
    isSandboxed && "a sandbox",
    exposure?.isGated && "a condition on who starts it",
    limits > 0 && count(limits, "rule that denies or asks", "rules that deny or ask"),
  ];
  const calls = mayDo(allowed.filter(({ action }) => CALLS.includes(action)));
  return [
    ...(calls.length > 0
      ? calls.map(row("unasked", "red"))
      : [row("unasked", "green")("only what it may by default")]),
    ...mayDo(
      allowed.filter(({ action }) => !CALLS.includes(action) && !(action === "admit" && exposure?.isGated)),
    ).map(row("may", "yellow")),
    ...[triggersOf(permissions)].filter(Boolean).map(row("runs", "yellow")),
    ...[bounds.filter(Boolean).join(", ")].filter(Boolean).map(row("limited by", "green")),
    ...flaws.slice(0, 2).map(({ message }) => row("in doubt", "magenta")(message)),
  ];
}

export function helpersSection(helpers: readonly CodingAgentSummary<FileAndLine>[], paint: Paint): string[] {
  if (helpers.length === 0) return [];
  const adding = helpers.filter(
    ({ permissions: { allowed, commands } }) => allowed.length + commands.length > 0,
  );
  const rows = adding.slice(0, MAX_HELPERS).map((agent) => {
    const [broadest] = mayDo(agent.permissions.allowed);
    const what = broadest ?? `runs ${triggersOf(agent.permissions)}`;
    return `  ${paint("yellow", agent.permissions.role.padEnd(EFFECT_WIDTH))}  ${printable(`${shorten(agent.name, 40)}: ${shorten(what)}`)}`;
  });
  const [hidden, plain] = [adding.length - rows.length, helpers.length - adding.length];
  const notes = [
    hidden > 0 && `${hidden} more, which --format json lists`,
    plain > 0 && `${plain} may do no more than ${plain === 1 ? "its" : "their"} agent`,
  ].filter((note) => note !== false);
  const heading = "Sub-agents and skills, and the broadest thing that each may do unasked beyond its agent";
  return [[paint("bold", heading), ...rows, ...notes.map((note) => paint("dim", `  ${note}`))].join("\n")];
}
