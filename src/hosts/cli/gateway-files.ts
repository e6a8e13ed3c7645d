// The files that `mcp run` is given. A desktop client starts it in a folder of its own choosing, so each
// message names a file by its full path.
import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { isMap } from "../../base/data.js";
import { readBounded } from "../../base/source/file.js";
import type { Source } from "../../base/source/node.js";
import { parseFile } from "../../base/source/parse.js";
import { count, reasonOf } from "../../base/text/phrases.js";
import { aclintHome } from "../../store/home.js";
import { type Enforceable, loadFile } from "../../enforce/loading/loading.js";
import type { EnforcerOptions } from "../../enforce/options.js";
import { lintText } from "../library/lint.js";
import { say } from "./output.js";

/**
 * Lints a contract by itself, with no configuration, baseline or sources, and gives the contract.
 * @throws if it has an error, or is a draft.
 */
export function vetContract(file: string): Enforceable {
  const path = resolve(file);
  const bytes = readAs("contract", path, (bytes) => bytes);
  const errors = lintText(bytes.toString(), { filename: path }).findings.filter(
    ({ severity }) => severity === "error",
  );
  for (const { line, column, message, help, rule } of errors) {
    say(`${path}:${line}:${column}: ${message}${help ? `; ${help}` : ""} [${rule}]`);
  }
  if (errors.length > 0)
    throw new Error(`the gateway will not start on a contract with ${count(errors.length, "error")}`);
  const loaded = loadFile(path);
  requireSameContract(loaded.hash, hash("sha256", bytes));
  if (loaded.mode === "draft") {
    throw new Error(`${path} is a draft: review it, and then delete its "provisional" line`);
  }
  return loaded;
}

export function requireSameContract(hash: string, vettedHash: string): void {
  if (hash !== vettedHash) throw new Error("the contract changed while the gateway was starting");
}

export const asksForAudit = ({ contract }: Enforceable) =>
  contract.observability.level === "audit" || contract.observability.level === "verbose";

/** Each revision of a contract has a file of its own, as `aclint trace` takes one contract. */
export function defaultAuditFile({ contract, hash }: Enforceable): string {
  const folder = join(aclintHome(), "audit");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (cause) {
    const advice = "set ACLINT_HOME, or name a file with --audit";
    throw new Error(`cannot keep an audit file in ${folder}: ${reasonOf(cause)}; ${advice}`, { cause });
  }
  const name = contract.name?.match(/\w+/g)?.join("-").slice(0, 60) ?? "agent";
  return join(folder, `${name}-${hash.slice(0, 12)}.jsonl`);
}

/** The enforcer's `approvers` as YAML or JSON. The enforcer checks the keys. */
export function readApprovers(file: string): EnforcerOptions["approvers"] {
  return readAs("approvers file", resolve(file), (bytes) => {
    const [document, ...others] = parseOrThrow(bytes, file).documents;
    if (!isMap(document?.value) || others.length > 0)
      throw new Error("it must map each approver's name to public keys");
    const { version = 1, ...approvers } = document.value;
    if (version !== 1) throw new Error("this aclint reads only version 1; upgrade aclint");
    return approvers as EnforcerOptions["approvers"];
  });
}

export function parseOrThrow(bytes: Buffer, name: string): Source {
  const source = parseFile(bytes, name);
  const [fault] = source.faults;
  if (fault) throw new Error(fault.message);
  return source;
}

export function readAs<Result>(role: string, path: string, use: (bytes: Buffer) => Result): Result {
  try {
    return use(readBounded(path));
  } catch (cause) {
    throw new Error(`cannot use the ${role} ${path}: ${reasonOf(cause)}`, { cause });
  }
}
