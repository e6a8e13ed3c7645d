// The files that `mcp run` is given. A desktop client starts it in a folder of its own choosing, so each
// message names a file by its full path.
import { hash } from "node:crypto";
import { resolve } from "node:path";
import { isMap } from "../../base/data.js";
import { readBounded } from "../../base/source/file.js";
import type { Source } from "../../base/source/node.js";
import { parseFile } from "../../base/source/parse.js";
import { count, reasonOf } from "../../base/text/phrases.js";
import { loadFile } from "../../enforce/loading/loading.js";
import type { EnforcerOptions } from "../../enforce/options.js";
import { Pin } from "../../gateway/gate/pin.js";
import { lintText } from "../library/lint.js";
import { say } from "./output.js";

/**
 * Lints a contract by itself, with no configuration, baseline or sources, and gives the hash of what it read.
 * @throws if it has an error, or is a draft.
 */
export function vetContract(file: string): string {
  const path = resolve(file);
  const bytes = using("contract", path, (bytes) => bytes);
  const errors = lintText(bytes.toString(), { filename: path }).findings.filter(
    ({ severity }) => severity === "error",
  );
  for (const { line, column, message, help, rule } of errors) {
    say(`${path}:${line}:${column}: ${message}${help ? `; ${help}` : ""} [${rule}]`);
  }
  if (errors.length > 0)
    throw new Error(`the gateway will not start on a contract with ${count(errors.length, "error")}`);
  if (loadFile(path).mode === "draft") {
    throw new Error(`${path} is a draft: review it, and then delete its "provisional" line`);
  }
  return hash("sha256", bytes);
}

export function readPin(file: string): Pin {
  return using("pin", resolve(file), (bytes) => new Pin(parsed(bytes, "pin.json").text, say));
}

/** The enforcer's `approvers` as YAML or JSON. The enforcer checks the keys. */
export function readApprovers(file: string): EnforcerOptions["approvers"] {
  return using("approvers file", resolve(file), (bytes) => {
    const [document, ...others] = parsed(bytes, file).documents;
    if (!isMap(document?.value) || others.length > 0)
      throw new Error("it must map each approver's name to public keys");
    const { version = 1, ...approvers } = document.value;
    if (version !== 1) throw new Error("this aclint reads only version 1; upgrade aclint");
    return approvers as EnforcerOptions["approvers"];
  });
}

function parsed(bytes: Buffer, name: string): Source {
  const source = parseFile(bytes, name);
  const [fault] = source.faults;
  if (fault) throw new Error(fault.message);
  return source;
}

function using<Result>(role: string, path: string, use: (bytes: Buffer) => Result): Result {
  try {
    return use(readBounded(path));
  } catch (cause) {
    throw new Error(`cannot use the ${role} ${path}: ${reasonOf(cause)}`, { cause });
  }
}
