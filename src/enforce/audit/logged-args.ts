// A call's arguments as the audit file holds them. No value of a caller's may stop its call being logged.
import { isPlainObject } from "../../base/options/plain-data.js";
import { MAX_LINE_LENGTH } from "./json-lines.js";

/** Escaping can make a character six times as long, and the whole line must stay readable. */
const MAX_LENGTH = MAX_LINE_LENGTH / 8;
const TOO_LONG = "(not recorded: too long)";

/** Takes a snapshot. If it is too long, the longest arguments go first, so that padding one does not hide the rest. */
export function loggedArgs(args: unknown): unknown {
  if (args === undefined) return undefined;
  const json = toJson(args);
  const copy: unknown = JSON.parse(json);
  let excess = json.length - MAX_LENGTH;
  if (excess <= 0) return copy;
  if (!isPlainObject(copy)) return TOO_LONG;

  const fields = new Map(Object.entries(copy));
  const savings = [...fields].map(([name, value]) => ({
    name,
    saving: toJson(value).length - toJson(TOO_LONG).length,
  }));
  for (const { name, saving } of savings.sort((one, other) => other.saving - one.saving)) {
    fields.set(name, TOO_LONG);
    if ((excess -= saving) <= 0) return Object.fromEntries(fields);
  }
  return TOO_LONG;
}

function toJson(root: unknown): string {
  return JSON.stringify(root, (_, value: unknown) =>
    typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))
      ? String(value)
      : value,
  );
}
