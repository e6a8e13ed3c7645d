// Scores `aclint tools list` against labelled agents: node bench/accuracy.js LABELS.json CHECKOUTS [ID...]
import { execFileSync } from "node:child_process";
import { labelledAgents } from "./labels.js";
import { CLI, judged, table } from "./measure.js";

/** An open set counts as reported if an open place is in its file, one place for each set. */
function unreported(sets, places) {
  const spare = places.map((place) => place.file);
  return sets.filter(({ file }) => !spare.includes(file) || !spare.splice(spare.indexOf(file), 1));
}

function score({ id, cwd, paths, tools: labels, dynamic, decoys }) {
  const args = [CLI, "tools", "list", "--format", "json", ...paths];
  const { tools, open } = JSON.parse(
    execFileSync(process.execPath, args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 }),
  );

  const matches = (label, tool) => [label.name, ...(label.aliases ?? [])].includes(tool.name);
  const found = labels.flatMap((label) => {
    const rows = tools.filter((tool) => matches(label, tool));
    return rows.length > 0 ? [{ label, effects: rows.map((row) => row.effect) }] : [];
  });
  const listed = tools.filter((tool) => !decoys.some((decoy) => matches(decoy, tool)));
  const changing = found.filter(({ label }) => label.effect !== "read");
  const sets = dynamic.filter(({ kind }) => kind === "open");
  return {
    id,
    labels,
    found,
    listed,
    changing,
    sets,
    missed: labels.filter((label) => !found.some((row) => row.label === label)),
    wrong: listed.filter((tool) => !labels.some((label) => matches(label, tool))),
    calledRead: changing.filter(({ effects }) => effects.includes("read")).map(({ label }) => label),
    unknown: found.filter(({ effects }) => effects.includes("unknown")),
    unreported: unreported(sets, open),
  };
}

const scores = labelledAgents().map(score);
const names = (items) => items.map((item) => item.name ?? `${item.file}:${item.line}`).join(", ");
table(
  "By agent",
  ["Agent", "Found", "Missed", "Wrongly listed", "Wrongly `read`", "Open sets missed"],
  scores.map((row) => [
    row.id,
    `${row.found.length} of ${row.labels.length}`,
    ...[row.missed, row.wrong, row.calledRead, row.unreported].map(names),
  ]),
);

const total = (key) => scores.reduce((sum, row) => sum + row[key].length, 0);
function share(measure, part, whole, target, isMet) {
  const ratio = whole === 0 ? 0 : part / whole;
  const met = whole === 0 || isMet(ratio);
  if (!met) process.exitCode = 1;
  return [measure, judged(`${part} of ${whole} (${(100 * ratio).toFixed(1)}%)`, met), target];
}
table(
  "In all",
  ["Measure", "Result", "Target"],
  [
    share("Tools found", total("found"), total("labels"), "95% or more", (ratio) => ratio >= 0.95),
    share(
      "Listed tools that are right",
      total("listed") - total("wrong"),
      total("listed"),
      "95% or more",
      (ratio) => ratio >= 0.95,
    ),
    share(
      "Open sets reported",
      total("sets") - total("unreported"),
      total("sets"),
      "all",
      (ratio) => ratio === 1,
    ),
    share(
      "Changing tools called `read`",
      total("calledRead"),
      total("changing"),
      "2% or less",
      (ratio) => ratio <= 0.02,
    ),
    share(
      "Tools called `unknown`",
      total("unknown"),
      total("found"),
      "a third or less",
      (ratio) => ratio <= 1 / 3,
    ),
  ],
);
