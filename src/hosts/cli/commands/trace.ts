import { createReadStream } from "node:fs";
import { DEFAULT_GRANT_TTL_MS } from "../../../enforce/approvals/grants.js";
import { DEFAULT_CADENCE } from "../../../enforce/calls/limits.js";
import { loadFile } from "../../../enforce/loading/loading.js";
import { LogCheck, type LogFinding } from "../../../enforce/audit/log-check.js";
import { Replay } from "../../../enforce/audit/replay.js";
import { linesOf } from "../../../enforce/audit/json-lines.js";
import { Policy } from "../../../contract/policy.js";
import { gatedTools } from "../../../gateway/gate/gated-tools.js";
import { printable, printableJson } from "../../../base/text/escape.js";
import { count, reasonOf } from "../../../base/text/phrases.js";
import { toolCountsAsText } from "../../../report/tool-counts.js";
import { relativeTo } from "../../../repository/paths.js";
import { defineCommand, wholeNumber } from "../command.js";
import { print, standardOutput } from "../output.js";

type Finding = LogFinding & { readonly file: string; readonly line: number };

/** Prints as it goes, so that a trace of any length needs no more memory than a short one. */
interface Printer {
  finding(finding: Finding, earlier: number): void;
  end(check: LogCheck, findings: number): void;
}

const PRINTERS: Record<"text" | "json", Printer> = {
  text: {
    finding: ({ file, line, rule, message }) => print(printable(`${file}:${line}: ${message} [${rule}]`)),
    end({ tally: { entries, stopped }, isAuditFile, head, replay }, findings) {
      const aside = stopped > 0 ? ` (${stopped} denied or held at the time)` : "";
      print(
        `${findings ? count(findings, "finding") : "No findings"} in ${count(entries, "entry", "entries")}${aside}`,
      );
      if (isAuditFile) print(`Head: ${head}`);
      if (replay.isRehearsal) print(`\n${toolCountsAsText(replay.counts.all)}`);
    },
  },
  json: {
    finding(finding, earlier) {
      standardOutput().write(`${earlier ? "," : '{"findings":['}\n${printableJson(JSON.stringify(finding))}`);
    },
    end({ tally, head, replay }, findings) {
      const rest = printableJson(JSON.stringify({ ...tally, head, tools: replay.counts.all }));
      print(`${findings ? "\n" : '{"findings":['}],${rest.slice(1)}`);
    },
  },
};

const orLogged = (fallback: number) => `(default: what the log says, or ${fallback})`;

export default defineCommand({
  usage: "trace FILE --contract FILE [options]",
  operands: [1, 1],
  flags: {
    contract: { value: "FILE", help: "The contract that the agent ran under, or one to try on its calls" },
    head: {
      value: "HASH",
      help: "The head that an earlier run printed, to show that those lines are still there",
    },
    format: { choices: ["text", "json"], help: "How to print the findings" },
    "grant-seconds": { value: "N", help: `How long a grant lasts ${orLogged(DEFAULT_GRANT_TTL_MS / 1000)}` },
    "max-invocations": {
      value: "N",
      help: `The cadence's limit ${orLogged(DEFAULT_CADENCE.maxInvocations)}`,
    },
    "window-seconds": {
      value: "N",
      help: `The cadence's window ${orLogged(DEFAULT_CADENCE.windowMs / 1000)}`,
    },
  },
  async run(flags, [path = ""]) {
    if (!flags.contract) throw new Error("say which contract to check against, with --contract FILE");
    if (flags.head !== undefined && !/^[\da-f]{64}$/i.test(flags.head))
      throw new Error("--head takes the 64 hexadecimal digits that an earlier run printed");
    const number = (name: keyof typeof flags, unit = 1) =>
      flags[name] === undefined ? undefined : unit * wholeNumber(`--${name}`, flags[name], 1);
    const loaded = loadFile(flags.contract);
    const gated = gatedTools({ contract: loaded.contract, policy: new Policy(loaded.contract) });
    const settings = {
      grantTtlMs: number("grant-seconds", 1000),
      maxInvocations: number("max-invocations"),
      windowMs: number("window-seconds", 1000),
    };
    const replay = new Replay(loaded, settings, (tool, args) => gated.get(tool)?.check(args));
    const check = new LogCheck(replay, flags.head);
    const printer = PRINTERS[flags.format];
    const file = path === "-" ? "<stdin>" : relativeTo(".", path);
    let [line, findings] = [0, 0];
    for await (const text of linesOf(chunksOf(path))) {
      line++;
      for (const finding of await check.next(text)) printer.finding({ file, line, ...finding }, findings++);
      // Or findings would pile up in memory behind a slow reader. An empty write waits for those before it.
      if (process.stdout.writableNeedDrain) await new Promise((done) => process.stdout.write("", done));
    }
    for (const finding of check.end()) printer.finding({ file, line: line || 1, ...finding }, findings++);
    if (findings === 0 && check.tally.entries === 0)
      throw new Error(`${file} holds no entries, so nothing was checked`);
    printer.end(check, findings);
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
