import { parseArgs } from "node:util";
import { quote } from "../../base/text/escape.js";
import { didYouMean, nearest } from "../../base/text/nearest.js";
import { listed, reasonOf } from "../../base/text/phrases.js";
import { print, say } from "./output.js";
import { clearProgress, showFinderProgress } from "./progress.js";

/** 0: passed. 1: found something. Whatever a command throws is printed on one line, and exits 2. */
export type ExitStatus = 0 | 1 | 2;

/** Shows the progress of a command, and what it throws. */
export function runCommand(work: () => Promise<ExitStatus>): Promise<ExitStatus> {
  showFinderProgress();
  return work()
    .finally(clearProgress)
    .catch((error: unknown) => {
      say(reasonOf(error));
      return 2;
    });
}

interface Flag {
  readonly help: string;
  /** What `--help` calls the flag's value. A flag with no `value` and no `choices` is a switch. */
  readonly value?: string;
  /** The values allowed; the first is the default. */
  readonly choices?: readonly string[];
  readonly repeats?: true;
}

type Flags = Readonly<Record<string, Flag>>;

export type FlagValues<F extends Flags> = {
  [Name in keyof F]: F[Name] extends { choices: readonly (infer Choice)[] }
    ? Choice
    : F[Name] extends { repeats: true }
      ? string[]
      : F[Name] extends { value: string }
        ? string | undefined
        : boolean;
};

interface Definition<F extends Flags> {
  /** What follows "aclint" in `--help`. */
  readonly usage: string;
  /** The fewest and the most operands that it takes. */
  readonly operands: readonly [number, number];
  readonly flags: F;
  run(flags: FlagValues<F>, operands: string[]): ExitStatus | Promise<ExitStatus>;
}

/** Takes the words after the command's name, and the text that introduces its `--help`. */
export type Command = (args: string[], introduction: string) => Promise<ExitStatus>;

export function defineCommand<const F extends Flags>(definition: Definition<F>): Command {
  const { usage, flags, operands } = definition;
  return async (args, introduction) => {
    const { values, positionals } = parse(args, flags);
    if (values.help) {
      print(`Usage: aclint ${usage}\n\n${introduction}\n\nOptions:\n${describe(flags)}`);
      return 0;
    }
    if (positionals.length < operands[0] || positionals.length > operands[1]) {
      throw new Error(`usage: aclint ${usage}`);
    }
    const checked = Object.entries(flags).map(([name, flag]) => [name, valueOf(name, flag, values[name])]);
    return definition.run(Object.fromEntries(checked) as FlagValues<F>, positionals);
  };
}

/** Reads a flag or an operand that must be a whole number. */
export function wholeNumber(name: string, text: string, least: number, most = Number.MAX_SAFE_INTEGER) {
  const value = /^\d+$/.test(text) ? Number(text) : NaN;
  if (value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new Error(`${name} must be a whole number ${range}, not ${quote(text)}`);
}

/** Two columns, as `--help` lays them out. */
export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

const placeholderOf = (flag: Flag) => flag.value ?? flag.choices?.join("|");

// Node's own parser, because a CLI framework alone would cost a third of the start-up budget.
function parse(args: string[], flags: Flags): { values: Record<string, unknown>; positionals: string[] } {
  // Even Node's takes a millisecond to load.
  if (!args.some((arg) => arg.startsWith("-"))) return { values: {}, positionals: args };
  const options: Record<string, { type: "string" | "boolean"; multiple?: boolean; short?: string }> = {
    help: { type: "boolean", short: "h" },
  };
  for (const [name, flag] of Object.entries(flags)) {
    options[name] = { type: placeholderOf(flag) ? "string" : "boolean", multiple: flag.repeats ?? false };
  }
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind !== "option" || Object.hasOwn(options, token.name)) continue;
    const known = Object.keys(options).map((name) => `--${name}`);
    const advice = didYouMean(nearest(token.rawName, known)) ?? "see --help";
    throw new Error(`unknown option ${quote(token.rawName)}; ${advice}`);
  }
  return parseArgs({ args, options, allowPositionals: true });
}

function valueOf(name: string, flag: Flag, given: unknown): unknown {
  if (given === undefined) return flag.repeats ? [] : placeholderOf(flag) ? flag.choices?.[0] : false;
  if (flag.choices && typeof given === "string" && !flag.choices.includes(given)) {
    throw new Error(`--${name} must be ${listed(flag.choices, "or")}, not ${quote(given)}`);
  }
  return given;
}

function describe(flags: Flags): string {
  const rows = Object.entries(flags).map(([name, flag]) => {
    const fallback = flag.choices ? ` (default: ${String(flag.choices[0])})` : "";
    return [`--${name} ${placeholderOf(flag) ?? ""}`, flag.help + fallback] as const;
  });
  return columns([...rows, ["-h, --help", "Show this help"]]);
}
