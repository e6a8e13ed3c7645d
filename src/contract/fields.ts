// Reads fields of data that may not have passed a schema. A value of the wrong type counts as absent.
import { type Data, isList, isMap, type Path } from "../base/data.js";
import type { Stated } from "./model.js";

export const asText = (value: unknown) => (typeof value === "string" ? value : undefined);
export const asNumber = (value: unknown) => (typeof value === "number" ? value : undefined);
export const asMap = (value: unknown): Data => (isMap(value) ? value : {});

/** The entries of a list. A lone value is a list of one. */
export function entriesOf(value: unknown, path: Path): Stated<unknown>[] {
  if (isList(value)) return value.map((entry, index) => ({ value: entry, path: [...path, index] }));
  return value === undefined || value === null ? [] : [{ value, path }];
}

/** The text of a value that may be written bare or under `key`: `retry` or `{strategy: retry}`. */
export function headOf({ value, path }: Stated<unknown>, key: string): Stated<string> | undefined {
  if (typeof value === "string") return { value, path };
  const text = asText(asMap(value)[key]);
  return text === undefined ? undefined : { value: text, path: [...path, key] };
}
