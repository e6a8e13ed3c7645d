// The JSON Lines format that the Python implementation writes and reads.
import type { Data } from "../../base/data.js";
import { isDay } from "../../base/text/calendar.js";
import { printableJson } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { TraceError } from "../errors.js";
import { parseObject, requireFields } from "./json-lines.js";
import { TRACE_LINE } from "./validators.generated.js";

/**
 * One line of a trace.
 *
 * @example
 * const ran = (entry: TraceEntry) => entry.result === "allowed";
 */
export interface TraceEntry {
  readonly action_name: string;
  readonly action_type: string;
  readonly contract_field_reference: string;
  readonly declared: boolean;
  readonly hash_of_contract: string;
  readonly node_id: string | null;
  readonly provisional?: boolean;
  readonly reason: string;
  readonly result: "allowed" | "pending_approval" | "violation";
  readonly timestamp: string;
}

const ISO_8601 = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/i;

/** Milliseconds, or NaN. A time with no zone is UTC, so that every machine reads a trace alike. */
export function timeOf(timestamp: string): number {
  const [, date = "", time = "00:00", zone = "Z"] = ISO_8601.exec(timestamp) ?? [];
  return isDay(date) ? Date.parse(`${date}T${time}${zone}`) : NaN;
}

export function asTraceEntry(fields: Data): TraceEntry {
  requireFields(TRACE_LINE, fields);
  const entry = fields as unknown as TraceEntry;
  // A schema cannot tell that a day exists.
  if (Number.isNaN(timeOf(entry.timestamp))) throw new TraceError('"timestamp" must be an ISO-8601 time');
  return entry;
}

/**
 * Reads a whole trace.
 *
 * @example
 * const denied = parseTrace(await readFile("run.jsonl", "utf8")).filter(({ result }) => result === "violation");
 *
 * @throws {TraceError} At the first malformed line.
 */
export function parseTrace(jsonl: string): TraceEntry[] {
  return jsonl.split("\n").flatMap((line, index) => {
    // `trim` also takes a BOM and a carriage return.
    const json = line.trim();
    try {
      return json === "" ? [] : asTraceEntry(parseObject(json));
    } catch (error) {
      throw new TraceError(`line ${index + 1}: ${reasonOf(error)}`, { cause: error });
    }
  });
}

/** In the order in which Scyvera writes them. */
const FIELDS: (keyof TraceEntry)[] = [
  "action_name",
  "action_type",
  "contract_field_reference",
  "declared",
  "hash_of_contract",
  "node_id",
  "provisional",
  "reason",
  "result",
  "timestamp",
];

/**
 * Writes entries as a trace: one line for each.
 *
 * @example
 * await writeFile("run.jsonl", formatTrace(enforcer.getAuditLog().map(toTraceEntry)));
 */
export function formatTrace(entries: readonly TraceEntry[]): string {
  const json = (entry: TraceEntry) =>
    JSON.stringify({ ...entry, provisional: entry.provisional || undefined }, FIELDS);
  return entries.map((entry) => `${printableJson(json(entry))}\n`).join("");
}
