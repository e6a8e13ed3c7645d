import type { Span } from "../../../base/source/node.js";
import type { Language } from "./sdks.js";

const COMMENT = String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))`;
/** A character is matched whole, so that the quote of a Rust lifetime starts nothing. */
const PLAIN = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.[^'\n]{0,8}|[^'\\])'`;
/** `NAME = "…"`, with or without a type, as a whole statement. */
const CONSTANT = /\b(\w+)(?:: ?[&'\w ]{1,20}| string)? *:?= *(?="+ *[;\r\n])/g;
const RUST_TESTS = /#\[cfg\(test\)\]\s*(?:pub\S* )?mod \w+\s*\{/g;

/** Source with C-like syntax, known only by its strings, comments and brackets. Offsets are those of the file. */
export class Code {
  /** Comments and inline tests are spaces here, and each string is a run of quotes. */
  readonly bare: string;
  /** The names that are given one string in the whole file. */
  readonly constants = new Map<string, string | undefined>();
  readonly #text: string;
  readonly #closers = new Map<number, number>();

  constructor(text: string, { strings }: Language) {
    this.#text = text;
    const literal = new RegExp(`${COMMENT}|${strings.source}|${PLAIN}`, "g");
    const bare = text.replace(literal, (found, comment?: string) =>
      (comment ? " " : '"').repeat(found.length),
    );
    const open: number[] = [];
    for (const { 0: bracket, index } of bare.matchAll(/[()[\]{}]/g)) {
      if ("([{".includes(bracket)) open.push(index);
      else this.#closers.set(open.pop() ?? -1, index);
    }
    let kept = "";
    for (const { 0: head, index } of bare.matchAll(RUST_TESTS)) {
      if (index >= kept.length)
        kept = (kept + bare.slice(kept.length, index)).padEnd(this.after(index + head.length - 1));
    }
    this.bare = kept + bare.slice(kept.length);
    for (const { 0: head, 1: name = "", index } of this.bare.matchAll(CONSTANT))
      this.constants.set(name, this.constants.has(name) ? undefined : this.stringAt(index + head.length));
  }

  /** The offset after the bracket that closes the one here, or else after this character. */
  after(offset: number): number {
    return (this.#closers.get(offset) ?? offset) + 1;
  }

  /** What commas and semicolons separate within the brackets that open at an offset. */
  partsAt(opener: number): Span[] {
    const [parts, last] = [[] as Span[], this.after(opener) - 1];
    for (let [start, at] = [opener + 1, opener + 1]; at <= last; at = this.after(at)) {
      if (at < last && !",;".includes(this.bare.charAt(at))) continue;
      const part = this.bare.slice(start, at);
      if (part.trim())
        parts.push({ start: at - part.trimStart().length, end: start + part.trimEnd().length });
      start = at + 1;
    }
    return parts;
  }

  /** What a sticky pattern matches at an offset. */
  matchAt(offset: number, pattern: RegExp): string | undefined {
    pattern.lastIndex = offset;
    return pattern.exec(this.bare)?.[0];
  }

  stringAt(offset: number): string | undefined {
    const quotes = this.matchAt(offset, /"+/y);
    return quotes && this.#text.slice(offset + 1, offset + quotes.length - 1);
  }
}
