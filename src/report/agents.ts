import type { FileAndLine } from "../agents/listed.js";
import type { Listing } from "../agents/listing.js";
import { type AgentSummary, type Given, type GivenTool, isHelper } from "../agents/summary.js";
import { printable, shorten } from "../base/text/escape.js";
import { count } from "../base/text/phrases.js";
import { helpersSection, permissionRows } from "./coding-agents.js";
import { type Paint, painter } from "./colour.js";
import { agentHeading, at, kindCell, nameCells, sectionsByFile, toolTally } from "./tools.js";

/** The worst agent and why, a section for each agent from the worst, then what no agent gets, then the count. */
export function agentsAsText({ agents: assessed, all, ungiven }: Listing, colour: boolean): string {
  const agents = assessed.map(({ agent }) => agent);
  const [worst] = assessed;
  const paint = painter(colour);
  const rest = sectionsByFile(ungiven, paint);
  const found = agents.length > 0 ? count(agents.length, "agent") : "No agents found";
  // A coding agent has rules in place of tools, so to count none would mislead.
  const isAllCoding =
    agents.length > 0 &&
    agents.every(({ permissions }) => permissions) &&
    all.tools.length + all.open.length === 0;
  return [
    ...(worst
      ? [
          `${paint("bold", `Most dangerous: ${printable(shorten(worst.agent.name))} (${worst.danger})`)}, as ${printable(worst.why)}`,
        ]
      : []),
    ...agents.filter((agent) => !isHelper(agent)).map((agent) => sectionOf(agent, paint)),
    ...helpersSection(agents.filter(isHelper), paint),
    ...(rest.length > 0 ? [paint("bold", "No agent is seen to get these:"), ...rest] : []),
    paint("bold", isAllCoding ? found : `${found}. ${toolTally(all)}`),
  ].join("\n\n");
}

function sectionOf(agent: AgentSummary<FileAndLine>, paint: Paint): string {
  const { tools, servers, open, permissions } = agent;
  // Sub-agents have a section of their own.
  const handoffs = permissions ? [] : agent.handoffs;
  const nameCell = nameCells([...tools, ...servers, ...handoffs.map(({ to }) => to)]);
  function row(kind: Parameters<typeof kindCell>[0], what: string, given: Given, note?: string): string {
    const notes = [
      note,
      given.isEnforced && "behind aclint's enforcer",
      given.isConditional && "given on a condition",
    ];
    const said = printable(notes.filter(Boolean).join("; "));
    return `  ${kindCell(kind, paint)}  ${what}  ${said && paint("dim", said)}`.trimEnd();
  }
  const rows = [
    ...(permissions ? permissionRows(permissions, paint) : []),
    ...tools.map((tool) => row(tool.effect, nameCell(tool.name), tool, approvalOf(tool))),
    ...servers.map((server) => row("server", nameCell(server.name), server, at(server.place))),
    ...open.map((one) => row("open", printable(one.reason), one, at(one.place))),
    ...handoffs.map((handoff) => row("handoff", nameCell(handoff.to.name), handoff)),
  ];
  return [agentHeading(agent, paint), ...(rows.length > 0 ? rows : [paint("dim", "  no tools found")])].join(
    "\n",
  );
}

const approvalOf = ({ approval, approvalIsConditional }: GivenTool<FileAndLine>) =>
  approval && `${approvalIsConditional ? "some calls held" : "held"} by ${approval}`;
