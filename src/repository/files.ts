import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { quote } from "../base/text/escape.js";
import { reasonOf } from "../base/text/phrases.js";

/** Runs a read, and says in any error which file it was. */
export function readNamed(name: string, read: () => Buffer): Buffer {
  try {
    return read();
  } catch (error) {
    throw failure("read", name, error);
  }
}

/** Replaces a user's file in one step, keeping its mode and any link to it. */
export async function replaceFile(file: string, name: string, content: string): Promise<void> {
  const { default: writeAtomically } = await import("write-file-atomic");
  try {
    mkdirSync(dirname(file), { recursive: true });
    await writeAtomically(file, content);
  } catch (error) {
    throw failure("write", name, error);
  }
}

/** Writes in place, so that a report can go to a pipe or a device. */
export function writeReport(file: string, content: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${content}\n`);
  } catch (error) {
    throw failure("write", file, error);
  }
}

export function failure(verb: string, name: string, cause: unknown): Error {
  return new Error(`cannot ${verb} ${quote(name)}: ${reasonOf(cause)}`, { cause });
}
