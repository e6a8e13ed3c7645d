import { printable, shorten } from "../base/text/escape.js";
import { count } from "../base/text/phrases.js";
import type { ToolCount } from "../enforce/audit/tool-counts.js";

type Column = Exclude<keyof ToolCount, "tool">;

/** A row for each tool that some call of would be stopped, or may be, and then the totals. */
export function toolCountsAsText(tools: readonly ToolCount[]): string {
  const total = (column: Column) => tools.reduce((sum, tool) => sum + tool[column], 0);
  const [calls, undecided] = [total("calls"), total("undecided")];
  const columns: Column[] = ["calls", "denied", "held", ...(undecided > 0 ? ["undecided" as const] : [])];
  const row = (cellOf: (column: Column) => string | number, name: string) =>
    [
      ...columns.map((column) =>
        String(cellOf(column)).padStart(Math.max(column.length, String(calls).length)),
      ),
      name,
    ].join("  ");
  const rows = tools
    .filter((tool) => tool.denied + tool.held + tool.undecided > 0)
    .map((tool) => row((column) => tool[column], printable(shorten(tool.tool))));
  return [
    ...(rows.length > 0 ? [row((column) => column, "tool"), ...rows] : []),
    `Of ${count(calls, "call")}, this contract would deny ${total("denied")} and hold ${total("held")}`,
    ...(undecided > 0
      ? [
          `${undecided} could not be decided again: their arguments were not logged, or JSON could not hold them exactly`,
        ]
      : []),
  ].join("\n");
}
