import type { FileAndLine, ListedTool, ToolList } from "../agents/listed.js";

import type { Effect } from "../agents/model.js";
import type { AgentSummary } from "../agents/summary.js";
import { groupByKeys } from "../base/group.js";
import { printable, quote, shorten } from "../base/text/escape.js";
import { count } from "../base/text/phrases.js";
import { type Paint, painter } from "./colour.js";

/** In the order that the count gives them. */
const COLOURS = { destructive: "red", write: "yellow", unknown: "magenta", read: "green" } as const;
export const EFFECT_WIDTH = "destructive".length;
/** One long name should not push every other row apart. */
const MAX_NAME_WIDTH = 40;

type Row = ListedTool | ToolList["open"][number];
const isTool = (row: Row) => "name" in row;

/** A heading for each file, a row for each tool and open place in it, then the count. */
export function toolsAsText(list: ToolList, colour: boolean): string {
  const paint = painter(colour);
  return [...sectionsByFile(list, paint), paint("bold", toolTally(list))].join("\n\n");
}

export function sectionsByFile({ tools, open }: ToolList, paint: Paint): string[] {
  const files = groupByKeys<Row>([...tools, ...open], ({ file }) => [file]);
  return [...files.keys()].sort().map((file) => sectionOf(file, files.get(file) ?? [], paint));
}

/** The first cell of a row: a tool's effect, or what else the row stands for. */
export function kindCell(kind: Effect | "open" | "server" | "handoff", paint: Paint): string {
  const colours = { ...COLOURS, open: "cyan", server: "cyan", handoff: "blue" } as const;
  return paint(colours[kind], kind.padEnd(EFFECT_WIDTH));
}

export const at = ({ file, line }: FileAndLine) => `at ${file}:${line}`;

export const agentHeading = ({ name, framework, place }: AgentSummary<FileAndLine>, paint: Paint) =>
  `${paint("bold", printable(shorten(name)))} (${framework}) ${paint("blue", printable(at(place)))}`;

/** Gives each of these names a cell of the same width. */
export function nameCells(named: readonly { readonly name: string }[]): (name: string) => string {
  const width = Math.min(MAX_NAME_WIDTH, widest(named.map(({ name }) => name)));
  return (name) => printable(shorten(name).padEnd(width));
}

const widest = (texts: string[]) => texts.reduce((width, text) => Math.max(width, text.length), 0);

function sectionOf(file: string, rows: readonly Row[], paint: Paint): string {
  const tools = rows.filter(isTool);
  const frameworks = [...new Set(tools.map(({ framework }) => framework))].join(", ");
  const lineWidth = widest(rows.map(({ line }) => String(line)));
  const nameCell = nameCells(tools);
  const lines = rows
    .toSorted((a, b) => a.line - b.line)
    .flatMap((row) => {
      const cells = isTool(row)
        ? [kindCell(row.effect, paint), nameCell(row.name), paint("dim", printable(notesOn(row)))]
        : [kindCell("open", paint), printable(row.reason)];
      const margin = " ".repeat(lineWidth + EFFECT_WIDTH + 8);
      return [
        `  ${paint("blue", String(row.line).padStart(lineWidth))}  ${cells.join("  ")}`.trimEnd(),
        ...(isTool(row) ? reachLines(row) : []).map((line) => margin + printable(line)),
      ];
    });
  return [paint("bold", printable(file)) + (frameworks && ` (${frameworks})`), ...lines].join("\n");
}

function notesOn({ evidence, approval, action }: ListedTool): string {
  const binding = action === false ? "refused by its contract" : action && `bound to ${action}`;
  return [evidence, approval && `held by ${approval}`, binding].filter(Boolean).join("; ");
}

/** `reaches exec through a shell (from "name"), net (api.example.com)`, and where that may not be all. */
function reachLines({ reaches, unfollowed = [] }: ListedTool): string[] {
  const parts = Array.from(
    groupByKeys(reaches, ({ capability }) => [capability]),
    ([capability, calls]) => {
      const hosts = [...new Set(calls.flatMap(({ host }) => host ?? []))];
      const names = [...new Set(calls.flatMap((call) => call.arguments))];
      const details = [hosts.join(", "), names.length > 0 && `from ${names.map(quote).join(", ")}`].filter(
        Boolean,
      );
      const shell = calls.some((call) => call.shell) ? " through a shell" : "";
      return `${capability}${shell}${details.length > 0 ? ` (${details.join("; ")})` : ""}`;
    },
  );
  const [first] = unfollowed;
  const others = unfollowed.length > 1 ? `, and ${count(unfollowed.length - 1, "other place")}` : "";
  return [
    ...(parts.length > 0 ? [`reaches ${parts.join(", ")}`] : []),
    ...(first ? [`may reach more: ${first.reason} (${first.file}:${first.line}${others})`] : []),
  ];
}

export function toolTally({ tools, open }: ToolList): string {
  const amounts = Object.keys(COLOURS).flatMap((effect) => {
    const amount = tools.filter((tool) => tool.effect === effect).length;
    return amount > 0 ? `${amount} ${effect}` : [];
  });
  const found = tools.length > 0 ? `${count(tools.length, "tool")}: ${amounts.join(", ")}` : "No tools found";
  return open.length > 0 ? `${found}. There may be more in ${count(open.length, "open place")}` : found;
}
