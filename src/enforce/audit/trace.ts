// The JSON Lines format that the Python implementation writes and reads.
import { isMap } from "../../base/data.js";
import { isDay } from "../../base/text/calendar.js";
import { printable, printableJson, quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { TraceError } from "../errors.js";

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

type Field = readonly [expected: string, accepts: (value: unknown) => boolean];

const text = (expected: string, accepts: (value: string) => boolean): Field => [
  expected,
  (value) => typeof value === "string" && accepts(value),
];
const TEXT = text("a string", () => true);
const BOOLEAN: Field = ["a boolean", (value) => typeof value === "boolean"];

/** In the order in which they are written. */
const FIELDS: Readonly<Record<keyof TraceEntry, Field>> = {
  action_name: TEXT,
  action_type: TEXT,
  contract_field_reference: TEXT,
  declared: BOOLEAN,
  hash_of_contract: text("64 hexadecimal digits", (value) => /^[\da-f]{64}$/i.test(value)),
  node_id: [
    "null or a non-empty string",
    (value) => value === null || (typeof value === "string" && !!value),
  ],
  provisional: BOOLEAN,
  reason: TEXT,
  result: text("allowed, pending_approval or violation", (value) =>
    ["allowed", "pending_approval", "violation"].includes(value),
  ),
  timestamp: text("an ISO-8601 time", (value) => !Number.isNaN(timeOf(value))),
};
const NAMES = Object.keys(FIELDS);

/** Reads one line. A blank one holds no entry. */
export function parseTraceLine(line: string): TraceEntry | undefined {
  // `trim` also takes a BOM and a carriage return.
  const json = line.trim();
  if (json === "") return undefined;
  let entry: unknown;
  try {
    entry = JSON.parse(json);
  } catch (cause) {
    throw new TraceError("not valid JSON", { cause });
  }
  if (!isMap(entry)) throw new TraceError("an entry must be a JSON object");
  const unknown = Object.keys(entry).find((name) => !Object.hasOwn(FIELDS, name));
  if (unknown !== undefined) throw new TraceError(printable(`unknown field ${quote(unknown)}`));
  for (const [name, [expected, accepts]] of Object.entries(FIELDS)) {
    if (entry[name] === undefined) {
      if (name !== "provisional") throw new TraceError(`missing field "${name}"`);
    } else if (!accepts(entry[name])) throw new TraceError(`"${name}" must be ${expected}`);
  }
  return entry as unknown as TraceEntry;
}

/** Reads a whole trace, and throws a `TraceError` at its first malformed line. */
export function parseTrace(jsonl: string): TraceEntry[] {
  return jsonl.split("\n").flatMap((line, index) => {
    try {
      return parseTraceLine(line) ?? [];
    } catch (error) {
      throw new TraceError(`line ${index + 1}: ${reasonOf(error)}`, { cause: error });
    }
  });
}

export function formatTrace(entries: readonly TraceEntry[]): string {
  const json = (entry: TraceEntry) =>
    JSON.stringify({ ...entry, provisional: entry.provisional || undefined }, NAMES);
  return entries.map((entry) => `${printableJson(json(entry))}\n`).join("");
}
