// The hash chain of an audit file, and its check.
import { hash } from "node:crypto";
import { count } from "../../base/text/phrases.js";

/** The fields that tie a line to those before it. */
export interface ChainLink {
  readonly version: number;
  /** Random, and new for each `openAuditFile`. */
  readonly writer: string;
  /** The hash of this writer's previous line. Its first line has that of the file's last, or null if there was none. */
  readonly previous: string | null;
  /** The hash of the file's last line, when that was another writer's. It guards the last line of a writer that has ended. */
  readonly after?: string;
  /** How many lines the writer failed to write just before this one. */
  readonly lost?: number;
}

/** A BOM and a carriage return are left out, so that a copy saved on Windows has the same chain. */
export const hashOfLine = (line: string) => hash("sha256", line.trim());

/** How many lines other writers may add between one's look at the end of the file and its write. */
const MAX_LAG = 50_000;

/** Checks that each line refers to the lines that really come before it. */
export class ChainCheck {
  /** The hash of each writer's latest line. */
  readonly #latest = new Map<string, string>();
  /** The hashes of the last `MAX_LAG` lines or more. The older set is dropped when the newer is full. */
  #recent = new Set<string>();
  #older = new Set<string>();
  /** The lines that have been reported as missing. Several later lines may refer to one. */
  #missing = new Set<string>();

  get hasBegun(): boolean {
    return this.#latest.size > 0;
  }

  /** Takes a line that has no link, since a later one may refer to it. */
  pass(lineHash: string): void {
    if (this.#recent.size === MAX_LAG) {
      [this.#older, this.#recent, this.#missing] = [this.#recent, new Set(), new Set()];
    }
    this.#recent.add(lineHash);
  }

  /** Takes the next line, and says how it breaks the chain, if it does. */
  add(link: ChainLink, lineHash: string): string | undefined {
    const breach = this.#breachAt(link);
    this.#latest.set(link.writer, lineHash);
    this.pass(lineHash);
    return breach;
  }

  #breachAt({ writer, previous, after, lost }: ChainLink): string | undefined {
    const latest = this.#latest.get(writer);
    const isRecent = (one: string) => this.#recent.has(one) || this.#older.has(one);
    // Writers that start together on an empty file each have no previous line.
    const startsFile = latest === undefined && (this.hasBegun || this.#recent.size === 0);
    if (previous === null && !startsFile) return "this line began the file, and now others stand before it";

    const absent = [];
    if (previous !== null && !(latest === undefined ? isRecent(previous) : latest === previous))
      absent.push(previous);
    if (after !== undefined && !isRecent(after)) absent.push(after);
    const isNews = absent.some((one) => !this.#missing.has(one));
    for (const one of absent) this.#missing.add(one);
    if (isNews) return "a line that came before this one has been removed, edited or moved";
    return lost ? `the writer failed to write ${count(lost, "line")} before this one` : undefined;
  }
}
