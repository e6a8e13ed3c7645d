import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, judged, median, run, scratchFolder, table } from "./measure.js";
import { GROWING, PAST_LIMITS } from "./shapes.js";

function timeOf(files, args, expected) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return Math.round(median([1, 2, 3].map(() => run(cwd, args, expected).ms)));
}

table(
  "Refusing input past a limit, in a 256 MiB heap (target 1,000 ms):",
  ["Input", "Whole run"],
  PAST_LIMITS.map(({ name, file, text, refusal }) => {
    const ms = timeOf({ [file]: text }, ["--max-old-space-size=256", CLI, file], new RegExp(refusal));
    return [name, judged(`${ms} ms`, ms <= 1000)];
  }),
);

table(
  "Ten times the input, less the time of a run of size 1 (linear is 10):",
  ["What grows", "Size", "1×", "10×", "Ratio"],
  GROWING.map(({ name, size, args, files, expected }) => {
    const [start, small, large] = [1, size, size * 10].map((count) =>
      timeOf(files(count), [CLI, ...args], expected),
    );
    return [
      name,
      size.toLocaleString("en"),
      `${small - start} ms`,
      `${large - start} ms`,
      ((large - start) / (small - start)).toFixed(1),
    ];
  }),
);
