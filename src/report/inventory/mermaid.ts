import type { Assessment } from "../../agents/danger/assess.js";
import type { Danger } from "../../agents/listed.js";
import { isHelper } from "../../agents/summary.js";
import { groupByKeys } from "../../base/group.js";
import { printable, shorten } from "../../base/text/escape.js";
import { count } from "../../base/text/phrases.js";

/** Past these, a page scales the graph down until nobody can read it. Tools are counted, and never drawn. */
const MAX_AGENTS = 16;
const MAX_EDGES = 40;
/** Of one kind, from one agent. The rest share a node. */
const MAX_FAN_OUT = 6;
const MAX_NAME_LENGTH = 40;

const FILLS: Readonly<Record<Danger, string>> = {
  critical: "fill:#ffcecb,stroke:#a40e26",
  high: "fill:#ffd8b5,stroke:#bc4c00",
  medium: "fill:#fff8c5,stroke:#9a6700",
  low: "fill:#dafbe1,stroke:#1a7f37",
};

/** Mermaid reads HTML, Markdown, icons and formulas in a label, so all but letters and digits become entities. */
const label = (text: string) =>
  printable(shorten(text, MAX_NAME_LENGTH)).replace(
    /[^\p{L}\p{N} ]/gu,
    (sign) => `#${sign.codePointAt(0) ?? 0};`,
  ) || " ";

/** The agents, their handoffs and their servers, as far as stays readable, and how many agents are left out. */
export function graphOf(all: readonly Assessment[]): { mermaid: string; omitted: number } {
  const assessments = new Map(all.map((one) => [one.agent, one]));
  const ranks = new Map(all.map((one, rank) => [one, rank]));
  const targetsOf = ({ agent }: Assessment) =>
    [...new Set(agent.handoffs.flatMap(({ to }) => assessments.get(to) ?? []))].sort(
      (a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0),
    );
  const drawn = chosen(all, targetsOf);
  const idOf = (one: Assessment) => `a${ranks.get(one) ?? 0}`;
  const serverIds = new Map<string, string>();
  const [nodes, edges]: [string[], string[]] = [[], []];

  for (const one of drawn) {
    const id = idOf(one);
    nodes.push(`${id}["${label(one.agent.name)}<br>${captionOf(one)}"]:::${one.danger}`);
    const targets = targetsOf(one);
    const shown = targets
      .filter((target) => drawn.has(target))
      .slice(0, Math.max(0, MAX_EDGES - edges.length));
    for (const target of shown) {
      const back = edges.indexOf(`${idOf(target)} --> ${id}`);
      if (back < 0) edges.push(`${id} --> ${idOf(target)}`);
      else edges[back] = `${idOf(target)} <--> ${id}`;
    }
    if (shown.length < targets.length)
      edges.push(`${id} --> ${id}more["${count(targets.length - shown.length, "more agent")}"]`);

    const servers = [
      ...groupByKeys(one.agent.servers, (server) => [
        server.name === "unnamed" ? server : server.name,
      ]).values(),
    ];
    const room = Math.max(0, Math.min(MAX_FAN_OUT, MAX_EDGES - edges.length));
    for (const namesakes of servers.slice(0, room)) {
      const [{ name, place } = { name: "", place: one.agent.place }] = namesakes;
      const key = name === "unnamed" ? `${place.file}:${place.line}` : name;
      const serverId = serverIds.get(key) ?? `s${serverIds.size}`;
      serverIds.set(key, serverId);
      const arrow = namesakes.every(({ isEnforced }) => isEnforced) ? "-. gateway .->" : "-.->";
      edges.push(`${id} ${arrow} ${serverId}[("${label(name)}")]`);
    }
    if (servers.length > room)
      edges.push(`${id} -.-> ${id}servers[("${count(servers.length - room, "more server")}")]`);
  }
  const classes = Object.entries(FILLS).map(([danger, fill]) => `classDef ${danger} ${fill},color:#1f2328`);
  const mermaid = [
    `flowchart ${edges.length > 0 ? "LR" : "TB"}`,
    ...[...nodes, ...edges, ...classes].map((line) => `  ${line}`),
  ].join("\n");
  return { mermaid, omitted: all.length - drawn.size };
}

/** The worst agent, and then those that have an edge, the worst first, each with the agents that it hands off to. */
function chosen(all: readonly Assessment[], targetsOf: (one: Assessment) => Assessment[]): Set<Assessment> {
  const hasEdge = ({ agent }: Assessment) => agent.handoffs.length + agent.servers.length > 0;
  const isWorthDrawing = ({ agent, powers }: Assessment) => !isHelper(agent) || powers.length > 0;
  const linked = all
    .filter(hasEdge)
    .flatMap((one) => [one, ...targetsOf(one).filter(isWorthDrawing).slice(0, MAX_FAN_OUT)]);
  return new Set([...new Set([...all.slice(0, linked.length > 0 ? 1 : 4), ...linked])].slice(0, MAX_AGENTS));
}

function captionOf({ agent: { tools }, danger }: Assessment): string {
  const destructive = tools.filter(({ effect }) => effect === "destructive").length;
  const parts = [
    danger,
    tools.length > 0 && count(tools.length, "tool"),
    destructive > 0 && `${destructive} destructive`,
  ];
  return parts.filter(Boolean).join(", ");
}
