import { resolve } from "node:path";
import { refuseUnknown } from "../../base/options/plain-data.js";
import { printable } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { type AuditEntry, type AuditSink, type Outcome, RequiredAuditError } from "./audit.js";
import { ChainWriter } from "./chain-writer.js";
import { loggedArgs } from "./logged-args.js";

/**
 * The options of `openAuditFile`.
 *
 * @example
 * const options: AuditFileOptions = { required: true };
 */
export interface AuditFileOptions {
  /** A call runs only once its line is on the disk. By default a failed write is a warning, and the call runs. */
  readonly required?: boolean;
}

/**
 * Opens or creates an audit file, and returns the `onAudit` that appends to it. Several processes may write to
 * one file. There is nothing to close.
 *
 * @example
 * const onAudit = await openAuditFile("audit.jsonl", { required: true });
 * const enforcer = await ContractEnforcer.load("contract.yaml", { onAudit });
 *
 * @throws {Error} If the file cannot be opened for writing, or holds something other than JSON Lines.
 */
export async function openAuditFile(path: string, options: AuditFileOptions = {}): Promise<AuditSink> {
  refuseUnknown(options, ["required"]);
  const { required = false } = options;
  if (typeof required !== "boolean") throw new TypeError("required must be true or false");
  const writer = new ChainWriter(resolve(path), required);
  await writer.create().catch((cause: unknown) => {
    throw new Error(printable(`cannot open the audit file ${path}: ${reasonOf(cause)}`), { cause });
  });
  const lineHashes = new WeakMap<AuditEntry, string>();

  async function record(entry: AuditEntry): Promise<void> {
    try {
      lineHashes.set(entry, await writer.append({ ...entry, args: loggedArgs(entry.args) }));
    } catch (cause) {
      // The path is left out, because a model may read this message.
      const message = `the audit file cannot be written: ${reasonOf(cause)}`;
      throw required ? new RequiredAuditError(message, { cause }) : new Error(message, { cause });
    }
  }

  async function recordOutcome(entry: AuditEntry, { time, status }: Outcome): Promise<void> {
    await writer.append({ time, outcome: status, call: lineHashes.get(entry) ?? null });
  }

  return Object.assign(record, { recordOutcome });
}
