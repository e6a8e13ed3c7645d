/** One line on stderr that says where the work is, but only for a person who is kept waiting at a terminal. */
import { dirname } from "node:path";
import { onProgress } from "../../base/progress.js";
import { printable } from "../../base/text/escape.js";
import { relativeTo } from "../../repository/paths.js";

const QUIET_MS = 1000;
const REDRAW_MS = 100;
const ERASE_LINE = "\r\x1b[K";

const start = Date.now();
let due = start + QUIET_MS;
let isDrawn = false;

export function showProgress(describe: () => string): void {
  if (Date.now() < due) return;
  const { isTTY, columns } = process.stderr;
  due = isTTY && process.env.TERM !== "dumb" ? Date.now() + REDRAW_MS : Infinity;
  if (due === Infinity) return;
  const line = `${Math.round((Date.now() - start) / 1000)} s: ${printable(describe())}`;
  // A line that wraps cannot be erased.
  process.stderr.write(ERASE_LINE + line.slice(0, (columns || 80) - 1));
  isDrawn = true;
}

export function clearProgress(): void {
  if (isDrawn) process.stderr.write(ERASE_LINE);
  isDrawn = false;
}

export function showFinderProgress(): void {
  onProgress((file) =>
    showProgress(() => `looking for agents in ${relativeTo(process.cwd(), dirname(file)) || "."}`),
  );
}
