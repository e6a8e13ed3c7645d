import { stringify } from "csv-stringify/sync";
import { dangerOf, worstFirst } from "../../agents/danger/assess.js";
import { type Power, powerOfTool } from "../../agents/danger/powers.js";
import type { Listing } from "../../agents/listing.js";
import { printable } from "../../base/text/escape.js";

const COLUMNS =
  "agent framework agent_file agent_line agent_danger kind name danger effect reaches steering held held_by file line".split(
    " ",
  );

/** A row for each thing that each agent is given, the most dangerous first, and then for what no agent gets. */
export function inventoryAsCsv({ agents, ungiven }: Listing): string {
  const rows = [
    ...agents.flatMap(({ agent: { name, framework, place, handoffs }, powers, danger }) => {
      const about = {
        agent: name,
        framework,
        agent_file: place.file,
        agent_line: place.line,
        agent_danger: danger,
      };
      const given = [
        ...powers.map(cellsOf),
        ...handoffs.map(({ to }) => ({ kind: "handoff", name: to.name, ...to.place })),
      ];
      return (given.length > 0 ? given : [{}]).map((cells) => ({ ...about, ...cells }));
    }),
    ...worstFirst(ungiven.tools.map((tool) => powerOfTool(tool))).map(cellsOf),
    ...ungiven.open.map(({ reason, ...place }) => ({ kind: "open", name: reason, ...place })),
  ];
  return stringify(rows, {
    columns: COLUMNS,
    header: true,
    eof: false,
    escape_formulas: true,
    // Some spreadsheets split at a semicolon, and skip spaces before a formula.
    quoted_match: /;/,
    cast: { string: (text) => printable(text).trim() },
  });
}

function cellsOf(power: Power) {
  const { kind, name, effect, reaches, steering, held, holder, place } = power;
  const danger = dangerOf(power);
  return {
    kind,
    name,
    danger,
    effect,
    reaches: reaches.join("; "),
    steering: steering.join("; "),
    held,
    held_by: holder,
    ...place,
  };
}
