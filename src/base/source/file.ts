import { closeSync, openSync, readSync } from "node:fs";
import { MAX_BYTES } from "./faults.js";

let scratch: Buffer | undefined;

/**
 * Reads a file or a descriptor, but only one byte past the size limit: enough for `parseFile` to refuse
 * it, however large or endless it is.
 */
export function readBounded(file: string | number): Buffer {
  const descriptor = typeof file === "number" ? file : openSync(file, "r");
  try {
    scratch ??= Buffer.allocUnsafeSlow(MAX_BYTES + 1);
    let length = 0;
    for (let read = -1; read !== 0 && length < scratch.length; length += read) {
      read = readSync(descriptor, scratch, length, scratch.length - length, null);
    }
    return Buffer.from(scratch.subarray(0, length));
  } finally {
    if (descriptor !== file) closeSync(descriptor);
  }
}
