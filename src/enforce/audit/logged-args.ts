// A call's arguments as the audit file holds them. No value of a caller's may stop its call being logged.
import { isPlainObject } from "../../base/options/plain-data.js";
import { fingerprint } from "../calls/snapshot.js";
import type { AuditEntry } from "./audit.js";
import { MAX_LINE_LENGTH } from "./json-lines.js";

/** Escaping can make a character six times as long, and the whole line must stay readable. */
const MAX_LENGTH = MAX_LINE_LENGTH / 8;
const MAX_MEASURES_LENGTH = MAX_LENGTH / 8;
const TOO_LONG = "(not recorded: too long)";

/** `inexact` says that JSON or the limit has changed a value, so that the call cannot be decided again. */
export function loggedInputs({ args, measures }: AuditEntry) {
  if (args === undefined) return {};
  const logged = { args: loggedArgs(args, MAX_LENGTH), measures: loggedArgs(measures, MAX_MEASURES_LENGTH) };
  return fingerprint(logged) === fingerprint({ args, measures }) ? logged : { ...logged, inexact: true };
}

/** Takes a snapshot. If it is too long, the longest arguments go first, so that padding one does not hide the rest. */
function loggedArgs(args: unknown, maxLength: number): unknown {
  if (args === undefined) return undefined;
  const json = toJson(args);
  const copy: unknown = JSON.parse(json);
  let excess = json.length - maxLength;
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
