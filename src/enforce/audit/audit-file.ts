import { resolve } from "node:path";
import { refuseUnknown } from "../../base/options/plain-data.js";
import { printable } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { type AuditSink, type Outcome, outcomeListeners, RequiredAuditError } from "./audit.js";
import { ChainWriter } from "./chain-writer.js";
import { loggedInputs } from "./logged-args.js";

/**
 * The options of `openAuditFile`.
 *
 * @example
 * const options: AuditFileOptions = { required: false };
 */
export interface AuditFileOptions {
  /** By default a call runs only once its line is on the disk. With `false`, a failed write is a warning. */
  readonly required?: boolean;
}

/**
 * Opens or creates an audit file, and returns the `onAudit` that appends to it. Several processes may write to
 * one file. There is nothing to close.
 *
 * @example
 * const onAudit = await openAuditFile("audit.jsonl");
 * const enforcer = await ContractEnforcer.load("contract.yaml", { onAudit });
 *
 * @throws {Error} If the file cannot be opened for writing, or holds something other than JSON Lines.
 */
export async function openAuditFile(path: string, options: AuditFileOptions = {}): Promise<AuditSink> {
  refuseUnknown(options, ["required"]);
  const { required = true } = options;
  if (typeof required !== "boolean") throw new TypeError("required must be true or false");
  const writer = new ChainWriter(resolve(path), required);
  await writer.create().catch((cause: unknown) => {
    throw new Error(printable(`cannot open the audit file ${path}: ${reasonOf(cause)}`), { cause });
  });

  return async (entry) => {
    const written = writer.append({ ...entry, ...loggedInputs(entry) });
    const recordOutcome = async ({ time, status }: Outcome) =>
      writer.append({ time, outcome: status, call: await written.catch(() => null) });
    outcomeListeners.set(entry, [...(outcomeListeners.get(entry) ?? []), recordOutcome]);
    await written.catch((cause: unknown) => {
      // The path is left out, because a model may read this message.
      const message = `the audit file cannot be written: ${reasonOf(cause)}`;
      throw required ? new RequiredAuditError(message, { cause }) : new Error(message, { cause });
    });
  };
}
