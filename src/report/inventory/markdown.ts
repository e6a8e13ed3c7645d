import { type Assessment, dangerOf, exposureOf, worstFirst } from "../../agents/danger/assess.js";
import { type Power, powerOfTool } from "../../agents/danger/powers.js";
import { type Danger, DANGERS, type FileAndLine } from "../../agents/listed.js";
import type { Listing } from "../../agents/listing.js";
import { isHelper } from "../../agents/summary.js";
import { groupByKeys } from "../../base/group.js";
import { quote, shorten } from "../../base/text/escape.js";
import { count, someOf } from "../../base/text/phrases.js";
import { markdownTable, markdownText } from "../markdown.js";
import { toolTally } from "../tools.js";
import { graphOf } from "./mermaid.js";

const ICONS: Readonly<Record<Danger, string>> = { critical: "🔴", high: "🟠", medium: "🟡", low: "🟢" };
const MAX_DETAILED_AGENTS = 50;
const MAX_OPEN_ROWS = 10;
const MAX_EXAMPLES = 3;

const LEGEND = `Danger is the worst that an agent, or one that it hands off to, can do with nothing to hold it.

- ${ICONS.critical} **Critical:** the model can choose a shell command or code to run.
- ${ICONS.high} **High:** it can destroy something, move money, grant access, or choose SQL, a command line or a file to write.
- ${ICONS.medium} **Medium:** it can change things, choose a host or a file to read, or call tools that cannot be listed.
- ${ICONS.low} **Low:** it only reads, or a person must agree first.

A limit on some calls makes it a step lower, down to medium, and being open to outsiders a step higher. This was read from the code and the settings, and nothing was run. A tool's own checks are not judged. \`--format csv\` has every row.`;

const text = (value: string) => markdownText(shorten(value, 300));
const where = ({ file, line }: FileAndLine) => text(`${file}:${line}`);
const badge = (danger: Danger) => `${ICONS[danger]}&nbsp;${danger}`;
const sentence = (clause: string) => text(`${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`);

/** The worst agent and why, then all of them, their graph, and what each is given. */
export function inventoryAsMarkdown({ agents, all, ungiven }: Listing): string {
  const [worst] = agents;
  const given = agents.filter(({ agent, powers }) => powers.length > 0 && !isHelper(agent));
  const rest = worstFirst(ungiven.tools.map((tool) => powerOfTool(tool)));
  const parts = [
    "# Agent inventory",
    ...(worst ? [...portraitOf(worst), "## All agents"] : []),
    `${agentTally(agents)}. ${all.tools.length + all.open.length > 0 ? `${toolTally(all)}.` : ""}`.trimEnd(),
    ...(worst ? [...overviewOf(agents), ...graphSection(agents)] : []),
    ...(given.length > 0 ? ["## What each agent is given"] : []),
    ...given.slice(0, MAX_DETAILED_AGENTS).flatMap(detailsOf),
    ...(given.length > MAX_DETAILED_AGENTS
      ? [`And ${count(given.length - MAX_DETAILED_AGENTS, "more agent")}.`]
      : []),
    ...(rest.length > 0 ? ["## Tools that no agent is seen to get", ...tablesOf(rest)] : []),
    ...(ungiven.open.length > 0
      ? [
          "## Where there may be more",
          markdownTable(["Where", "Why"], ungiven.open, (open) => [where(open), text(open.reason)]),
        ]
      : []),
    ...(worst || rest.length > 0 ? ["## How to read this", LEGEND] : []),
  ];
  return parts.join("\n\n");
}

function agentTally(agents: readonly Assessment[]): string {
  const byDanger = groupByKeys(agents, ({ danger }) => [danger]);
  const amounts = DANGERS.flatMap((danger) =>
    byDanger.has(danger) ? `${byDanger.get(danger)?.length ?? 0} ${danger}` : [],
  );
  return agents.length > 0 ? `${count(agents.length, "agent")}: ${amounts.join(", ")}` : "No agents found";
}

function portraitOf({ agent, powers, danger, why }: Assessment): string[] {
  const some = (items: readonly string[]) => {
    const distinct = [...new Set(items)];
    const more = distinct.length > MAX_EXAMPLES + 1 ? [`and ${distinct.length - MAX_EXAMPLES} more`] : [];
    return [...distinct.slice(0, more.length > 0 ? MAX_EXAMPLES : undefined), ...more].join("; ");
  };
  const namesOf = (some: readonly Power[]) => (some.length > 0 ? someOf(some.map(({ name }) => name)) : "");
  const ofKind = (kind: Power["kind"]) => powers.filter((power) => power.kind === kind);
  const risky = powers.filter((power) => power.danger !== "low");
  const holders = groupByKeys(risky, ({ held, holder }) => (held === "never" ? [] : [holder]));
  const unheld = risky.filter(({ held }) => held === "never");
  const limits = agent.permissions?.limits ?? 0;
  const facts = {
    "Can destroy": namesOf(powers.filter(({ effect }) => effect === "destructive")),
    "May, unasked": some(ofKind("rule").map(({ name }) => name)),
    "Can reach": some([
      ...powers.flatMap(({ reaches }) => reaches),
      ...ofKind("server").map(({ name }) => `the MCP server ${quote(name)}`),
    ]),
    "Can be steered": some([
      ...[exposureOf(agent) ?? []].flat(),
      ...powers.flatMap(({ name, steering }) => steering.map((one) => `in ${quote(name)}, ${one}`)),
    ]),
    "Hands off to": agent.handoffs.length > 0 ? someOf(agent.handoffs.map(({ to }) => to.name)) : "",
    "Held by": some([
      ...(unheld.length > 0 ? [holders.size > 0 ? `nothing (${namesOf(unheld)})` : "nothing"] : []),
      ...Array.from(holders, ([holder, held]) => `${String(holder)} (${namesOf(held)})`),
      ...(limits > 0 ? [count(limits, "rule that denies or asks", "rules that deny or ask")] : []),
    ]),
  };
  const list = Object.entries(facts).flatMap(([label, fact]) =>
    fact ? `- **${label}:** ${markdownText(fact)}` : [],
  );
  return [
    `## The most dangerous agent: ${text(agent.name)}`,
    `**${badge(danger)}.** ${sentence(why)} It is at ${where(agent.place)} (${agent.framework}).`,
    ...(list.length > 0 ? [list.join("\n")] : []),
  ];
}

/** Skills come by the dozen, so those with one reason share a row. A long tail of harmless agents is folded away. */
function overviewOf(agents: readonly Assessment[]): string[] {
  const rows = [
    ...groupByKeys(agents, (one) => [
      isHelper(one.agent) ? `${one.agent.permissions.role} ${one.why}` : one,
    ]).values(),
  ];
  const table = (some: readonly Assessment[][]) =>
    markdownTable(["Danger", "Agent", "Why"], some, (group) =>
      group
        .slice(0, 1)
        .flatMap(({ agent, danger, why }) => [
          badge(danger),
          group.length > 1
            ? `**${count(group.length, agent.permissions?.role ?? "agent")}**<br>${text(someOf(group.map((one) => one.agent.name)))}`
            : `**${text(agent.name)}**<br>${where(agent.place)}`,
          sentence(why),
        ]),
    );
  const firstLow = rows.findIndex(([first]) => first?.danger === "low");
  const end = Math.max(MAX_OPEN_ROWS, firstLow < 0 ? rows.length : firstLow);
  const tail = rows.slice(end);
  return [
    table(rows.slice(0, end)),
    ...(tail.length > 0 ? folded(`${tail.flat().length} more of low danger`, table(tail)) : []),
  ];
}

const folded = (summary: string, body: string) => [
  `<details><summary>${summary}</summary>`,
  body,
  "</details>",
];

function graphSection(agents: readonly Assessment[]): string[] {
  const { mermaid, omitted } = graphOf(agents);
  const note = omitted > 0 ? ` Not drawn: ${count(omitted, "other agent")}.` : "";
  return [
    "## Handoffs and servers",
    `\`\`\`mermaid\n${mermaid}\n\`\`\``,
    `A solid arrow is a handoff, and a dotted one leads to an MCP server.${note}`,
  ];
}

const detailsOf = ({ agent, powers, danger }: Assessment) => [
  `### ${ICONS[danger]} ${text(agent.name)}`,
  `At ${where(agent.place)} (${agent.framework}).`,
  ...tablesOf(powers),
];

/** What is harmless even if nothing holds it is folded away. */
function tablesOf(powers: readonly Power[]): string[] {
  const harmless = powers.filter(({ danger }) => danger === "low");
  const others = powers.filter(({ danger }) => danger !== "low");
  const summary = `${harmless.length} ${others.length > 0 ? "more " : ""}of low danger`;
  return [
    ...(others.length > 0 ? [tableOf(others)] : []),
    ...(harmless.length > 0 ? folded(summary, tableOf(harmless)) : []),
  ];
}

const KINDS = { server: "MCP server", open: "Not listed", rule: "Allowed", hook: "Runs by itself" };

const tableOf = (powers: readonly Power[]) =>
  markdownTable(["Danger", "What", "It does", "Held by"], powers, (power) => {
    const { kind, name, effect, reaches, steering, held, holder, place } = power;
    const does = [
      kind === "tool" ? effect : KINDS[kind],
      reaches.length > 0 && `reaches ${reaches.join(", ")}`,
      ...steering,
    ];
    return [
      badge(dangerOf(power)),
      `**${text(name)}**<br>${where(place)}`,
      text(does.filter(Boolean).join("; ")),
      text(held === "never" ? ["nothing", holder].filter(Boolean).join(": ") : (holder ?? "")),
    ];
  });
