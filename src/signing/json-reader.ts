// JSON as Python's `json.loads` reads it. `JSON.parse` rounds big integers, refuses NaN and forgets that
// 5.0 was not 5, and each of those changes the bytes that a signature covers.

export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export const MAX_DEPTH = 100;

export type ParseResult =
  | { readonly value: Json; readonly end: number }
  | { readonly fault: "syntax" | "depth"; readonly end: number };

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const WORDS = Object.entries({ null: null, true: true, false: false, NaN, Infinity, "-Infinity": -Infinity });
const [SPACE, QUOTE, ZERO, NINE, BACKSLASH] = [0x20, 0x22, 0x30, 0x39, 0x5c];
const LARGEST_INDEX = 2 ** 32 - 2;

/** Converting more to a bigint takes longer than linear time. Python's own default limit is the same. */
const MAX_BIGINT_DIGITS = 4300;

/** The key of a hidden property, so that parsed values look plain and can still be written back exactly. */
const LITERALS = Symbol("literals");
type Literals = Map<string | number, string>;

/** The original text of members that a JavaScript number cannot reproduce, such as 5.0 or a huge integer. */
export function literalsOf(container: object): Literals | undefined {
  return (container as { [LITERALS]?: Literals })[LITERALS];
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a text that is one value and nothing else. */
export function readJson(text: string): ParseResult {
  const reading = readJsonAt(text, 0);
  return "value" in reading && reading.end < text.length ? { fault: "syntax", end: reading.end } : reading;
}

/** Reads the value that begins at `start`, and the space after it. */
export function readJsonAt(text: string, start: number): ParseResult {
  const reader = new JsonReader(text, start);
  const value = reader.value(0);
  return value === undefined ? { fault: reader.fault, end: reader.at } : { value, end: reader.at };
}

/** Methods return undefined on bad input, because anyone can send it and exceptions are slow. */
class JsonReader {
  fault: "syntax" | "depth" = "syntax";
  /** The text of the last number, if `literalsOf` must keep it. */
  private literal: string | undefined;

  constructor(
    private readonly text: string,
    public at: number,
  ) {}

  value(depth: number): Json | undefined {
    this.skipSpace();
    const first = this.text[this.at];
    const value = first === "{" || first === "[" ? this.container(depth + 1) : this.scalar();
    this.skipSpace();
    return value;
  }

  private container(depth: number): Json | undefined {
    if (depth > MAX_DEPTH) {
      this.fault = "depth";
      return undefined;
    }
    const [container, close]: [Json[] | JsonObject, string] =
      this.text[this.at++] === "[" ? [[], "]"] : [{}, "}"];
    if (this.take(close)) return container;
    let literals: Literals | undefined;
    let sparse = false;
    do {
      const key = Array.isArray(container) ? container.length : this.key();
      if (key === undefined) return undefined;
      const value = this.value(depth);
      if (value === undefined) return undefined;
      if (!sparse && typeof key === "string" && startsWithDigit(key)) {
        makeSparse(container);
        sparse = true;
      }
      put(container, key, value);
      if (this.literal) (literals ??= new Map()).set(key, this.literal);
      else literals?.delete(key);
      this.literal = undefined;
    } while (this.take(","));
    if (literals) Object.defineProperty(container, LITERALS, { value: literals });
    return this.take(close) ? container : undefined;
  }

  private key(): string | undefined {
    this.skipSpace();
    const key = this.text[this.at] === '"' ? this.string() : undefined;
    return key !== undefined && this.take(":") ? key : undefined;
  }

  private scalar(): Json | undefined {
    if (this.text[this.at] === '"') return this.string();
    const number = this.match(NUMBER);
    if (number) return this.number(number);
    const word = WORDS.find(([spelling]) => this.text.startsWith(spelling, this.at));
    this.at += word?.[0].length ?? 0;
    return word?.[1];
  }

  private number([literal, fraction, exponent]: RegExpExecArray): number | bigint {
    const value = Number(literal);
    if (fraction || exponent) {
      if (Number.isInteger(value)) this.literal = literal;
      return value;
    }
    if (Number.isSafeInteger(value)) return value === 0 ? 0 : value;
    if (literal.length - (value < 0 ? 1 : 0) <= MAX_BIGINT_DIGITS) return BigInt(literal);
    this.literal = literal;
    return value;
  }

  private string(): string | undefined {
    const start = this.at++;
    let escaped = false;
    for (let unit; (unit = this.text.charCodeAt(this.at)) !== QUOTE;) {
      if (unit >= SPACE && unit !== BACKSLASH) this.at++;
      else if (this.match(ESCAPE)) escaped = true;
      else return undefined;
    }
    const literal = this.text.slice(start, ++this.at);
    return escaped ? (JSON.parse(literal) as string) : literal.slice(1, -1);
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  private take(mark: string): boolean {
    this.skipSpace();
    if (this.text[this.at] !== mark) return false;
    this.at++;
    return true;
  }

  private skipSpace(): void {
    let next = this.text[this.at];
    while (next === " " || next === "\n" || next === "\r" || next === "\t") next = this.text[++this.at];
  }
}

const startsWithDigit = (key: string) => key.charCodeAt(0) >= ZERO && key.charCodeAt(0) <= NINE;

/** V8 gives `{"1000":0}` an array of 1,500 slots, unless the object has once had a very large index. */
function makeSparse(container: object): void {
  (container as Json[])[LARGEST_INDEX] = null;
  Reflect.deleteProperty(container, LARGEST_INDEX);
}

function put(container: object, key: string | number, value: Json): void {
  if (key === "__proto__") {
    Object.defineProperty(container, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    (container as JsonObject)[key] = value;
  }
}
