// aclint against its peers, in turn within each round, so that a busy machine slows them all.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import standalone from "ajv/dist/standalone/index.js";
import { buildSync } from "esbuild";
import { writeContracts } from "./contracts.js";
import { CLI, judged, median, peakMiB, run, scratchFolder, table } from "./measure.js";

const PEERS = join(import.meta.dirname, "peers");
const SCHEMA = join(import.meta.dirname, "../schemas/v1.2.json");
const GLOB = "agents/*/contract.yaml";

/** How many times faster than each peer aclint is to be. */
const SIZES = [
  { files: 1, rounds: 31, targets: { "ajv-cli": 2.5 } },
  { files: 200, rounds: 9, targets: { Spectral: 2.5 } },
  { files: 1000, rounds: 7, targets: { Spectral: 2.5 } },
  { files: 10_000, rounds: 5, targets: { Spectral: 3 } },
];

if (!existsSync(join(PEERS, "node_modules"))) execFileSync("npm", ["ci", "--ignore-scripts"], { cwd: PEERS });
const ajv = new Ajv({ allErrors: true, strict: false, code: { source: true } });
const contents = standalone(ajv, ajv.compile(JSON.parse(readFileSync(SCHEMA, "utf8"))));
const [validator] = buildSync({
  stdin: { contents, resolveDir: PEERS },
  bundle: true,
  format: "cjs",
  write: false,
}).outputFiles;

const toolsFor = (files) => ({
  aclint: [
    [CLI, files === 1 ? "agents/0/contract.yaml" : "agents"],
    new RegExp(`^${files} files? checked`, "m"),
  ],
  Spectral: [
    [
      join(PEERS, "node_modules/.bin/spectral"),
      "lint",
      "--ruleset",
      join(PEERS, "spectral-ruleset.mjs"),
      GLOB,
    ],
    files === 1 ? /No results/ : new RegExp(`${files / 10} problems`),
  ],
  "ajv-cli": [
    [
      join(PEERS, "node_modules/.bin/ajv"),
      "validate",
      "--spec=draft2020",
      "--strict=false",
      "--all-errors",
      "-s",
      SCHEMA,
      "-d",
      GLOB,
    ],
    /contract.yaml valid/,
  ],
  ...(files === 1 && { node: [["-e", "0"]] }),
});

const results = SIZES.map((size) => {
  const cwd = scratchFolder();
  writeContracts(cwd, size.files, (seed) => (seed % 10 === 5 ? ["vague", "unguarded"] : []));
  writeFileSync(join(cwd, "validator.cjs"), validator.text);
  const tools = Object.entries(toolsFor(size.files));
  // This run also warms the file cache, and aclint's code cache.
  const peaks = Object.fromEntries(tools.map(([name, command]) => [name, peakMiB(cwd, ...command)]));
  const rounds = Array.from({ length: size.rounds }, () =>
    Object.fromEntries(tools.map(([name, command]) => [name, run(cwd, ...command).ms])),
  );
  const of = (measure) => median(rounds.map(measure));
  return {
    ...size,
    peaks,
    time: (name) => of((round) => round[name]),
    ratio: (a, b) => of((round) => round[a] / round[b]),
  };
});

const NAMES = ["aclint", "Spectral", "ajv-cli"];
table(
  "Median time and peak memory, and the median of each round's ratio:",
  ["Files", ...NAMES, "Spectral ÷ aclint", "ajv-cli ÷ aclint"],
  results.map(({ files, targets, peaks, time, ratio }) => [
    files.toLocaleString("en"),
    ...NAMES.map(
      (name) => `${Math.round(time(name)).toLocaleString("en")} ms, ${Math.round(peaks[name])} MiB`,
    ),
    ...NAMES.slice(1).map((peer) => {
      const [times, target] = [ratio(peer, "aclint"), targets[peer]];
      return target ? judged(`${times.toFixed(2)} (target ${target})`, times >= target) : times.toFixed(2);
    }),
  ]),
);

const [one, , thousand, tenThousand] = results;
const atMost = (name, value, target) => [
  name,
  judged(value.toFixed(value > 100 ? 0 : 2), value <= target),
  target,
];
table(
  "aclint against itself:",
  ["Measure", "Result", "At most"],
  [
    atMost("1 file ÷ `node -e 0`", one.ratio("aclint", "node"), 1.6),
    atMost("10,000 files ÷ 1,000 files", tenThousand.time("aclint") / thousand.time("aclint"), 11),
    atMost("MiB at 10,000 files", tenThousand.peaks.aclint, 300),
  ],
);
