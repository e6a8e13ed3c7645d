import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const CLI = join(import.meta.dirname, "../lib/cli/main.cjs");

// Nothing else, because NODE_EXTRA_CA_CERTS alone can triple `node -e 0` and flatter every ratio to it.
const env = { PATH: process.env.PATH };

/** Runs Node with these arguments. `expected` must match its output, so that a failure cannot pass for speed. */
export function run(cwd, args, expected = /(?:)/) {
  const start = performance.now();
  const { stdout, stderr, output } = spawnSync(process.execPath, args, {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const ms = performance.now() - start;
  if (!expected.test(stdout + stderr))
    throw new Error(`node ${args.join(" ")} printed:\n${(stdout + stderr).slice(-2000)}`);
  return { ms, report: output[3] };
}

/** In a run of its own, since the probe costs time. */
export function peakMiB(cwd, args, expected) {
  return (
    Number(run(cwd, ["--require", join(import.meta.dirname, "peak.cjs"), ...args], expected).report) / 1024
  );
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const judged = (text, met) => (met ? text : `${text} (missed)`);

export function table(title, headings, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([title, "", line(headings), line(headings.map(() => "---")), ...rows.map(line), ""].join("\n"));
}

const scratch = mkdtempSync(join(tmpdir(), "aclint-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const scratchFolder = () => mkdtempSync(join(scratch, "run-"));
