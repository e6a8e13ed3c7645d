import { fstatSync, writeFileSync } from "node:fs";
import { printable } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { clearProgress } from "./progress.js";

/** The most that POSIX lets a pipe take whole or not at all. */
const ATOMIC_BYTES = 512;

/** Writes results, and nothing else, to stdout. Users' text must already be `printable`. */
export function print(text: string): void {
  standardOutput().write(`${text}\n`);
}

/** For a command's only output. A short one skips setting up `process.stdout`, a tenth of a one-file run. */
export function printOnce(text: string): void {
  clearProgress();
  try {
    if (Buffer.byteLength(text) < ATOMIC_BYTES && !isDevice()) {
      writeFileSync(1, `${text}\n`);
      return;
    }
  } catch {
    // A pipe took none of it, or a file is full. The stream knows how to wait or how to fail.
  }
  print(text);
}

export function standardOutput(): NodeJS.WriteStream {
  clearProgress();
  return strictStdout().off("error", onOutputError).on("error", onOutputError);
}

let checkedStdout: NodeJS.WriteStream | undefined;

/** Node's stream for a file takes a partial write, as on a full disk, for a whole one. This one fails. */
export function strictStdout(): NodeJS.WriteStream {
  if (!checkedStdout && fstatSync(1).isFile()) {
    process.stdout._write = (chunk: Buffer, _, done) => {
      let failure: Error | undefined;
      try {
        writeFileSync(1, chunk);
      } catch (error) {
        failure = error as Error;
      }
      done(failure);
    };
  }
  return (checkedStdout = process.stdout);
}

/** Tells the person something on one line of stderr. */
export function say(message: string): void {
  clearProgress();
  // With nobody left to tell, the exit status still speaks.
  if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => undefined);
  process.stderr.write(`aclint: ${printable(message.replace(/\r?\n/g, " "))}\n`);
}

/** Follows https://no-color.org and https://force-color.org. */
export function wantsColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : TERM !== "dumb" && isDevice() && process.stdout.isTTY;
}

const isDevice = () => fstatSync(1).isCharacterDevice();

/** A reader that has had enough, such as `head`, is no failure. A full disk is. */
function onOutputError(error: NodeJS.ErrnoException): void {
  if (error.code === "EPIPE") return;
  say(`cannot write the output: ${reasonOf(error)}`);
  process.exit(2);
}
