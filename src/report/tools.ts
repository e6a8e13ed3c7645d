import { groupByKeys } from "../base/group.js";
import { printable, shorten } from "../base/text/escape.js";
import { count } from "../base/text/phrases.js";
import type { ListedTool, ToolList } from "../agents/listing.js";
import { type Paint, painter } from "./colour.js";

/** In the order that the count gives them. */
const COLOURS = { destructive: "red", write: "yellow", unknown: "magenta", read: "green" } as const;
const EFFECT_WIDTH = "destructive".length;
/** One long name should not push every other row apart. */
const MAX_NAME_WIDTH = 40;

type Row = ListedTool | ToolList["open"][number];
const isTool = (row: Row) => "name" in row;

/** A heading for each file, a row for each tool and open place in it, then the count. */
export function toolsAsText(list: ToolList, colour: boolean): string {
  const paint = painter(colour);
  const files = groupByKeys<Row>([...list.tools, ...list.open], ({ file }) => [file]);
  const sections = [...files.keys()].sort().map((file) => sectionOf(file, files.get(file) ?? [], paint));
  return [...sections, paint("bold", tally(list))].join("\n\n");
}

function sectionOf(file: string, rows: readonly Row[], paint: Paint): string {
  const tools = rows.filter(isTool);
  const frameworks = [...new Set(tools.map(({ framework }) => framework))].join(", ");
  const widest = (texts: string[]) => texts.reduce((width, text) => Math.max(width, text.length), 0);
  const lineWidth = widest(rows.map(({ line }) => String(line)));
  const nameWidth = Math.min(MAX_NAME_WIDTH, widest(tools.map(({ name }) => name)));
  const lines = rows
    .toSorted((a, b) => a.line - b.line)
    .map((row) => {
      const cells = isTool(row)
        ? [
            paint(COLOURS[row.effect], row.effect.padEnd(EFFECT_WIDTH)),
            printable(shorten(row.name).padEnd(nameWidth)),
            paint("dim", printable(notesOn(row))),
          ]
        : [paint("cyan", "open".padEnd(EFFECT_WIDTH)), printable(row.reason)];
      return `  ${paint("blue", String(row.line).padStart(lineWidth))}  ${cells.join("  ")}`.trimEnd();
    });
  return [paint("bold", printable(file)) + (frameworks && ` (${frameworks})`), ...lines].join("\n");
}

function notesOn({ evidence, approval, action }: ListedTool): string {
  const binding = action === false ? "refused by its contract" : action && `bound to ${action}`;
  return [evidence, approval && `held by ${approval}`, binding].filter(Boolean).join("; ");
}

function tally({ tools, open }: ToolList): string {
  const amounts = Object.keys(COLOURS).flatMap((effect) => {
    const amount = tools.filter((tool) => tool.effect === effect).length;
    return amount > 0 ? `${amount} ${effect}` : [];
  });
  const found = tools.length > 0 ? `${count(tools.length, "tool")}: ${amounts.join(", ")}` : "No tools found";
  return open.length > 0 ? `${found}. There may be more in ${count(open.length, "open place")}` : found;
}
