// Reads JSON Lines, for both a trace and an audit file.
import { type Data, isMap } from "../../base/data.js";
import type { Validator } from "../../base/schema/violations.js";
import type { Schema } from "../../base/schema/vocabulary.js";
import { printable, quote } from "../../base/text/escape.js";
import { TraceError } from "../errors.js";

export const MAX_LINE_LENGTH = 2 ** 20;

/** The lines of a stream, and `undefined` for one past the limit. node:readline would hold it whole. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string | undefined> {
  let line: string | undefined = "";
  for await (const chunk of chunks) {
    for (const [index, part] of chunk.split("\n").entries()) {
      if (index > 0) {
        yield line;
        line = "";
      }
      line = line === undefined || line.length + part.length > MAX_LINE_LENGTH ? undefined : line + part;
    }
  }
  if (line !== "") yield line;
}

export function parseObject(json: string): Data {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (cause) {
    throw new TraceError("not valid JSON", { cause });
  }
  if (!isMap(value)) throw new TraceError("an entry must be a JSON object");
  return value;
}

/** Throws a `TraceError` for the first field that breaks a schema, in the words that Scyvera's test vectors expect. */
export function requireFields(validate: Validator, fields: Data): void {
  if (validate(fields)) return;
  const errors = validate.errors ?? [];
  // A misspelt field is both unknown and missing, and the unknown name is the better clue.
  const error = errors.find(({ keyword }) => keyword === "additionalProperties") ?? errors[0];
  const { additionalProperty: unknown, missingProperty: missing } = (error?.params ?? {}) as Data;
  if (typeof unknown === "string") throw new TraceError(printable(`unknown field ${quote(unknown)}`));
  if (typeof missing === "string") throw new TraceError(`missing field "${missing}"`);
  const { errorMessage } = error?.parentSchema as Schema;
  throw new TraceError(`"${String(error?.instancePath.slice(1))}" ${String(errorMessage)}`);
}
