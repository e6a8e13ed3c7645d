import { quote } from "../text/escape.js";
import type { Fault, Span } from "./node.js";
import { Lines } from "./lines.js";

export const MAX_BYTES = 2 * 1024 * 1024;
export const MAX_DEPTH = 100;
export const MAX_ALIASED_NODES = 100_000;
/** Only for YAML, which takes far more memory than JSON. It is set below what a 256 MiB heap can hold. */
export const MAX_TOKENS = 250_000;
export const MAX_FAULTS = 100;
/** Long text weighs more, or a megabyte could be repeated as cheaply as a word. */
export const CHARACTERS_PER_NODE = 256;

/** Thrown to leave a parser's recursion or callbacks at the first fault that ends the reading. */
class Stop extends Error {}

/** Gathers the faults of one text. */
export class Faults {
  readonly found: Fault[] = [];
  readonly #lines: Lines;

  constructor(text: string) {
    this.#lines = new Lines(text);
  }

  /** Runs a parser to its end or to its `stop`. */
  collect(parse: () => void): void {
    try {
      parse();
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
    }
  }

  stop(message: string, span: Span, help?: string): never {
    this.found.push({ message, span, help });
    throw new Stop();
  }

  tooDeep(span: Span): never {
    return this.stop(`the nesting is deeper than the limit of ${MAX_DEPTH} levels`, span);
  }

  duplicateKey(key: string, first: Span, span: Span): void {
    const message = `duplicate key ${quote(key)}, first written on line ${this.#lines.lineAt(first.start)}`;
    this.found.push({ message, span, help: "keep one: other readers silently drop all but the last" });
    if (this.found.length === MAX_FAULTS) throw new Stop();
  }
}
