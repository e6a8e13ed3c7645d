import { hash } from "node:crypto";
import type { Data } from "../../base/data.js";
import { reasonOf } from "../../base/text/phrases.js";
import { type AuditEntry, toTraceEntry } from "./audit.js";
import { ChainCheck, type ChainLink, hashOfLine } from "./chain.js";
import { MAX_LINE_LENGTH, parseObject, requireFields } from "./json-lines.js";
import type { LoggedEntry, ReplayFinding } from "./logged-entry.js";
import type { Replay } from "./replay.js";
import { asTraceEntry, timeOf } from "./trace.js";
import { AUDIT_ENTRY, AUDIT_OUTCOME, CHAIN_LINK } from "./validators.generated.js";

export type LogFinding =
  ReplayFinding | { readonly rule: "malformed-line" | "broken-chain"; readonly message: string };

const malformed = (message: string): LogFinding => ({ rule: "malformed-line", message });
const broken = (message: string): LogFinding => ({ rule: "broken-chain", message });

/** Checks a trace or an audit file, line by line: its form, its chain, and what it says the agent did. */
export class LogCheck {
  readonly tally = { entries: 0, stopped: 0 };
  /**
   * A hash of all the lines so far. A malformed line is left out, because it may be one that is still being
   * written.
   */
  head = hashOfLine("");
  readonly #chain = new ChainCheck();
  /** The head of an earlier run, until this run reaches it. */
  #awaitedHead: string | undefined;

  constructor(
    readonly replay: Replay,
    earlierHead?: string,
  ) {
    this.#awaitedHead = earlierHead?.toLowerCase();
  }

  get isAuditFile(): boolean {
    return this.#chain.hasBegun;
  }

  /** Takes the next line, or `undefined` for one that is too long. */
  async next(line: string | undefined): Promise<LogFinding[]> {
    if (line === undefined)
      return [malformed(`the line is longer than the limit of ${MAX_LINE_LENGTH} characters`)];
    // `trim` also takes a BOM and a carriage return.
    const json = line.trim();
    if (json === "") return [];
    const lineHash = hashOfLine(json);
    let read;
    try {
      read = readLine(parseObject(json));
    } catch (error) {
      this.#chain.pass(lineHash);
      const isTorn = json.startsWith('{"version":') && (error as Error).cause instanceof SyntaxError;
      return [malformed(isTorn ? "the line is cut short, as by a crash or a full disk" : reasonOf(error))];
    }
    this.head = hash("sha256", this.head + lineHash);
    if (this.head === this.#awaitedHead) this.#awaitedHead = undefined;

    const breach = this.#link(read.link, lineHash);
    const findings = breach === undefined ? [] : [broken(breach)];
    if (!read.entry) return findings;
    this.tally.entries++;
    if (read.entry.result !== "allowed" && !read.entry.observed) this.tally.stopped++;
    return [...findings, ...(await this.replay.next(read.entry))];
  }

  /** What can be said only once the last line is read. */
  end(): LogFinding[] {
    if (this.#awaitedHead === undefined) return [];
    return [broken("the file no longer begins with the lines that had that head: it was cut or rewritten")];
  }

  #link(link: ChainLink | undefined, lineHash: string): string | undefined {
    if (link) return this.#chain.add(link, lineHash);
    this.#chain.pass(lineHash);
    return this.#chain.hasBegun ? "this line is no part of the audit file's chain" : undefined;
  }
}

/** A line of a trace has no link, and the line of an outcome has no entry. */
function readLine(fields: Data): { link?: ChainLink; entry?: LoggedEntry } {
  if (!("version" in fields)) {
    const entry = asTraceEntry(fields);
    return { entry: { ...entry, time: timeOf(entry.timestamp) } };
  }
  requireFields(CHAIN_LINK, fields);
  const link = fields as unknown as ChainLink;
  // With a decision it is a call, whatever else it has.
  const isOutcome = "outcome" in fields && !("decision" in fields);
  requireFields(isOutcome ? AUDIT_OUTCOME : AUDIT_ENTRY, fields);
  if (isOutcome) return { link };
  const entry = fields as unknown as AuditEntry;
  return { link, entry: { ...entry, ...toTraceEntry(entry), reason: entry.reason } };
}
