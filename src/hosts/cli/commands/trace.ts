import { createReadStream } from "node:fs";
import { DEFAULT_GRANT_TTL_MS } from "../../../enforce/approvals/grants.js";
import { DEFAULT_CADENCE } from "../../../enforce/calls/limits.js";
import { loadFile } from "../../../enforce/loading/loading.js";
import { TraceCheck, type TraceFinding } from "../../../enforce/audit/trace-check.js";
import { linesOf } from "../../../enforce/audit/trace-lines.js";
import { printable, printableJson } from "../../../base/text/escape.js";
import { count, reasonOf } from "../../../base/text/phrases.js";
import { relativeTo } from "../../../repository/paths.js";
import { defineCommand, wholeNumber } from "../command.js";
import { print, standardOutput } from "../output.js";

type Finding = TraceFinding & { readonly file: string; readonly line: number };

/** Prints as it goes, so that a trace of any length needs no more memory than a short one. */
interface Printer {
  finding(finding: Finding, earlier: number): void;
  end(tally: TraceCheck["tally"], findings: number): void;
}

const PRINTERS: Record<"text" | "json", Printer> = {
  text: {
    finding: ({ file, line, rule, message }) => print(printable(`${file}:${line}: ${message} [${rule}]`)),
    end({ entries, stopped }, findings) {
      const aside = stopped > 0 ? ` (${stopped} denied or held at the time)` : "";
      print(
        `${findings ? count(findings, "finding") : "No findings"} in ${count(entries, "entry", "entries")}${aside}`,
      );
    },
  },
  json: {
    finding(finding, earlier) {
      standardOutput().write(`${earlier ? "," : '{"findings":['}\n${printableJson(JSON.stringify(finding))}`);
    },
    end({ entries, stopped }, findings) {
      print(`${findings ? "\n" : '{"findings":['}],"entries":${entries},"stopped":${stopped}}`);
    },
  },
};

const DEFAULTS = {
  "grant-seconds": DEFAULT_GRANT_TTL_MS / 1000,
  "max-invocations": DEFAULT_CADENCE.maxInvocations,
  "window-seconds": DEFAULT_CADENCE.windowMs / 1000,
};

export default defineCommand({
  usage: "trace FILE --contract FILE [options]",
  operands: [1, 1],
  flags: {
    contract: { value: "FILE", help: "The contract that the agent ran under" },
    format: { choices: ["text", "json"], help: "How to print the findings" },
    "grant-seconds": { value: "N", help: `How long a grant lasts (default: ${DEFAULTS["grant-seconds"]})` },
    "max-invocations": { value: "N", help: `The cadence's limit (default: ${DEFAULTS["max-invocations"]})` },
    "window-seconds": { value: "N", help: `The cadence's window (default: ${DEFAULTS["window-seconds"]})` },
  },
  async run(flags, [path = ""]) {
    if (!flags.contract) throw new Error("say which contract to check against, with --contract FILE");
    const number = (name: keyof typeof DEFAULTS) =>
      wholeNumber(`--${name}`, flags[name] ?? String(DEFAULTS[name]), 1);
    const check = new TraceCheck(loadFile(flags.contract), {
      grantTtlMs: number("grant-seconds") * 1000,
      cadence: { maxInvocations: number("max-invocations"), windowMs: number("window-seconds") * 1000 },
    });
    const printer = PRINTERS[flags.format];
    const file = path === "-" ? "<stdin>" : relativeTo(".", path);
    let [line, findings] = [0, 0];
    for await (const text of linesOf(chunksOf(path))) {
      line++;
      for (const finding of await check.next(text)) printer.finding({ file, line, ...finding }, findings++);
      // Or findings would pile up in memory behind a slow reader. An empty write waits for those before it.
      if (process.stdout.writableNeedDrain) await new Promise((done) => process.stdout.write("", done));
    }
    printer.end(check.tally, findings);
    return findings > 0 ? 1 : 0;
  },
});

async function* chunksOf(path: string): AsyncGenerator<string> {
  try {
    yield* (path === "-" ? process.stdin : createReadStream(path)).setEncoding("utf8");
  } catch (cause) {
    throw new Error(`cannot read ${path}: ${reasonOf(cause)}`, { cause });
  }
}
