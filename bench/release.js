// This build against another, in turn within each round: node bench/release.js BUILT_CHECKOUT CHECKOUTS
// CHECKOUTS holds clones of vercel/ai and langchain-ai/langchainjs as OWNER/NAME. They are copied, and not changed.
import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { writeContracts } from "./contracts.js";
import { CLI, judged, median, peakMiB, run, scratchFolder, table } from "./measure.js";

const [release, checkouts] = process.argv.slice(2);
if (!checkouts) {
  console.error("usage: node bench/release.js BUILT_CHECKOUT CHECKOUTS");
  process.exit(2);
}
const CLIS = [CLI, resolve(release, "lib/cli/main.cjs")];

function copyOf(repository, edits = {}) {
  const cwd = scratchFolder();
  execFileSync("git", ["clone", "--quiet", "--shared", resolve(checkouts, repository), cwd], {
    stdio: "pipe",
  });
  // Git reads each file again that is as new as the index, and how many those are is a matter of chance.
  execFileSync("sleep", ["1"]);
  execFileSync("git", ["status"], { cwd });
  for (const [file, text] of Object.entries(edits)) appendFileSync(join(cwd, file), text);
  return cwd;
}

/** Bytecode holds what its first run needed, so each job makes its own. */
function clearCodeCaches() {
  for (const folder of CLIS.map(dirname))
    for (const name of readdirSync(folder)) if (name.endsWith(".cache")) rmSync(join(folder, name));
}

const diff = (name, edits, expected, most) => ({
  name: `\`diff --base\` on vercel/ai, ${name}`,
  prepare: () => copyOf("vercel/ai", edits),
  args: ["diff", "--base", "HEAD"],
  expected,
  rounds: 5,
  most,
});

const list = (repository) => ({
  name: `\`tools list\` on ${repository}`,
  prepare: () => copyOf(repository),
  args: ["tools", "list"],
  expected: /^\d+ tools:/m,
  rounds: 5,
  most: 1,
  mostMiB: 400,
});

const lint = (files, rounds) => ({
  name: `Linting ${files.toLocaleString("en")} ${files === 1 ? "contract" : "contracts"}`,
  prepare() {
    const cwd = scratchFolder();
    writeContracts(cwd, files, (seed) => (seed % 10 === 5 ? ["vague", "unguarded"] : []));
    return cwd;
  },
  args: [files === 1 ? "agents/0/contract.yaml" : "agents"],
  expected: new RegExp(`^${files} files? checked`, "m"),
  rounds,
  most: 1,
});

const NEW_TOOL = "\nexport const wipeDisk = tool({ inputSchema: z.object({}), execute: async () => 1 });\n";
const JOBS = [
  diff("a README edited", { "packages/ai/README.md": "\nMore.\n" }, /No changes in authority/, 0.1),
  diff("a tool added", { "examples/next-agent/tool/weather-tool.ts": NEW_TOOL }, /1 widens/, 0.2),
  list("vercel/ai"),
  list("langchain-ai/langchainjs"),
  lint(1, 61),
  lint(200, 21),
  lint(1000, 11),
];

table(
  "Median time and peak memory, and the median of each round's ratio:",
  ["Work", "This build", "The other", "Ratio", "At most"],
  JOBS.map(({ name, prepare, args, expected, rounds, most, mostMiB = Infinity }) => {
    const cwd = prepare();
    clearCodeCaches();
    // This run also warms the file cache, and each build's code cache.
    const peaks = CLIS.map((cli) => peakMiB(cwd, [cli, ...args], expected));
    const times = Array.from({ length: rounds }, () =>
      CLIS.map((cli) => run(cwd, [cli, ...args], expected).ms),
    );
    const [ours, theirs] = peaks.map((peak, index) => {
      const ms = Math.round(median(times.map((round) => round[index])));
      return `${ms.toLocaleString("en")} ms, ${Math.round(peak)} MiB`;
    });
    const ratio = median(times.map(([now, before]) => now / before));
    return [name, judged(ours, peaks[0] < mostMiB), theirs, judged(ratio.toFixed(2), ratio <= most), most];
  }),
);
