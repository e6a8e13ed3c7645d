import { printable } from "../text/escape.js";

/** Writes results, and nothing else, to stdout. Users' text must already be `printable`. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Tells the person something on one line of stderr. */
export function say(message: string): void {
  process.stderr.write(`aclint: ${printable(message.replace(/\r?\n/g, " "))}\n`);
}

/** Follows https://no-color.org and https://force-color.org. */
export function wantsColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY && TERM !== "dumb";
}
