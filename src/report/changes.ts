import { type Change, type Direction, DIRECTIONS } from "../compare/change.js";
import { type Comparison, hasNodes } from "../compare/files.js";
import type { RuleInfo } from "../check/rule.js";
import { urlOf } from "../base/package.js";
import { printable, quote } from "../base/text/escape.js";
import { count, listed } from "../base/text/phrases.js";
import type { Annotation } from "./annotations.js";
import { painter } from "./colour.js";
import { markdownTable, markdownText } from "./markdown.js";

const LOOKS = {
  widens: {
    colour: "red",
    icon: "🔺",
    severity: "warning",
    summary: "The change gives an agent more authority.",
  },
  unclear: {
    colour: "yellow",
    icon: "❔",
    severity: "warning",
    summary: "The change may give more authority, or loosens a check: a person must judge it.",
  },
  narrows: {
    colour: "green",
    icon: "🔻",
    severity: "note",
    summary: "The change takes authority from an agent.",
  },
} as const;

const ruleId = (direction: Direction) => `authority-${direction}`;
const placeOf = ({ file, line }: Pick<Change, "file" | "line">) =>
  line === undefined ? file : `${file}:${line}`;

/** `get_note (server.py:5) → lookup (lib.py:2) → subprocess.run`. */
const wayOf = (via: NonNullable<Change["via"]>) =>
  via
    .map((step, index) => (index < via.length - 1 ? `${step.name} (${placeOf(step)})` : step.name))
    .join(" → ");

const withWay = ({ message, via }: Change) => (via ? `${message}, via ${wayOf(via)}` : message);

export const CHANGE_RULES: readonly RuleInfo[] = DIRECTIONS.map((direction) => {
  const { severity, summary } = LOOKS[direction];
  return { id: ruleId(direction), name: ruleId(direction), severity, summary, url: urlOf("docs/diff.md") };
});

function tally({ changes, failures }: Comparison): string {
  const counts = DIRECTIONS.map(
    (direction) => [changes.filter((change) => change.direction === direction).length, direction] as const,
  )
    .filter(([amount]) => amount > 0)
    .map(([amount, direction]) => `${amount} ${amount === 1 ? direction : direction.replace(/s$/, "")}`);
  if (failures.length > 0)
    return ["The comparison is incomplete", counts.join(", ")].filter(Boolean).join(": ");
  return counts.length > 0 ? `Authority changes: ${counts.join(", ")}` : "No changes in authority";
}

const MAX_UNREAD_NAMED = 3;

/** "No changes" must not be taken for more than it says. */
function extentOf({ compared }: Comparison): string | undefined {
  if (!compared) return undefined;
  const { hasContracts, agents, tools, open, unread, isPartial } = compared;
  if (!hasNodes(compared) && isPartial)
    return sentences(
      hasContracts ? "Compared the contracts" : undefined,
      "The change affects no agent's code",
    );
  if (!hasNodes(compared))
    return hasContracts
      ? "Compared the contracts, and found no tools"
      : "Found no agent and no contract on either side";
  const parts = [
    hasContracts && "the contracts",
    agents > 0 && count(agents, "agent"),
    tools > 0 && count(tools, "tool"),
    open > 0 && count(open, "open place"),
  ].filter((part) => part !== false);
  const files =
    unread.length > MAX_UNREAD_NAMED ? count(unread.length, "file") : listed(unread.map(quote), "and");
  return sentences(
    `Compared ${listed(parts, "and")}${tools > 0 ? ", and of a tool's code only what it reaches" : ""}`,
    isPartial ? "Passed over the code that the change cannot affect" : undefined,
    unread.length > 0 ? `Could not read all of ${files}, which changed` : undefined,
  );
}

const sentences = (...all: (string | undefined)[]) => all.filter(Boolean).join(". ");

export function changesAsText(comparison: Comparison, colour: boolean): string {
  const paint = painter(colour);
  const entries = comparison.changes.map((change) => {
    const headline =
      paint(["bold", LOOKS[change.direction].colour], change.direction) +
      paint("bold", `: ${printable(change.message)}`);
    const via = change.via ? [`  ${paint("blue", "=")} via: ${printable(wayOf(change.via))}`] : [];
    return [headline, `  ${paint("blue", "-->")} ${printable(placeOf(change))}`, ...via].join("\n");
  });
  const { compared } = comparison;
  const hasOnlyContracts = compared?.hasContracts && !hasNodes(compared);
  const closing = sentences(
    paint("bold", tally(comparison)),
    hasOnlyContracts ? undefined : extentOf(comparison),
  );
  return [...entries, closing].join("\n\n");
}

export function changesAsMarkdown(comparison: Comparison): string {
  const { changes, failures } = comparison;
  const table = markdownTable(["Change", "Where", "What"], changes, (change) => [
    `${LOOKS[change.direction].icon} ${change.direction}`,
    markdownText(placeOf(change)),
    markdownText(withWay(change)),
  ]);
  const extent = extentOf(comparison);
  const unchecked = markdownTable(["Not compared"], failures, (failure) => [markdownText(failure)]);
  const parts = [
    "## Authority changes",
    changes.length > 0 && table,
    `${sentences(tally(comparison), extent && markdownText(extent))}.`,
    failures.length > 0 && unchecked,
  ];
  return parts.filter(Boolean).join("\n\n");
}

export function changesAsAnnotations(
  { changes }: Comparison,
  fromRoot: (file: string) => string,
): Annotation[] {
  return changes.map((change) => {
    const { direction, file, line } = change;
    return {
      rule: ruleId(direction),
      severity: LOOKS[direction].severity,
      message: withWay(change),
      file: fromRoot(file),
      line,
    };
  });
}
