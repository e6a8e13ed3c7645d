/**
 * Says when running a call again would teach nothing. Without this, code that only passes tools around, as an
 * agent's own loop does, would be run once for every path that leads to it.
 */
import type { Span } from "../../../base/source/node.js";
import { LIMITS, renew, spend } from "./budget.js";
import { type Arguments, type Closure, NOTHING, optionsOf, type Value } from "./values.js";

/** A collection shorter than this is not checked for repeats, and only this much of one is noted. */
const FEW_ITEMS = 12;

const ids = new WeakMap<object, number>();
let lastId = 0;

function idOf(value: object): string {
  if (!ids.has(value)) ids.set(value, ++lastId);
  return `#${String(ids.get(value))}`;
}

/**
 * Enough of a value to tell one tool, agent or server from another. A name is followed even into another file.
 * With `isExact`, what lies too deep stands for itself alone, so that two values with one sketch do not differ.
 */
function sketch(value: Value | undefined, depth: number, isExact: boolean): string {
  if (!value) return "";
  if (value.kind === "literal")
    return isExact ? JSON.stringify(value.value) : String(value.value).slice(0, 100);
  if (value.kind === "opaque") return value.path;
  const itself = () => (isExact ? idOf(value) : "");
  if (depth === 0) return itself();
  spend();
  const all = (values: readonly (Value | undefined)[]) =>
    values
      .slice(0, FEW_ITEMS)
      .map((item) => sketch(item, depth - 1, isExact))
      .join() + (values.length > FEW_ITEMS ? `${itself()}${isExact ? values.length : ""}` : "");
  switch (value.kind) {
    case "deferred":
      return value.value
        ? sketch(value.value, depth - Number(value.value.kind === "deferred"), isExact)
        : itself();
    case "union":
      return all(value.options);
    case "list":
      return all(value.items.map((item) => (item.kind === "spread" ? item.value : item)));
    case "dict":
      if (isExact && value.instanceOf) return itself();
      optionsOf(value.fields.get("name")?.value ?? NOTHING);
      return `${sketch(value.instanceOf, 1, isExact)}${value.source.id}:${value.span.start}{${all([...Array.from(value.fields.values(), (field) => field.value), ...value.spreads])}}`;
    case "call":
      if (/tool$/i.test(value.name)) optionsOf(value.args[0] ?? NOTHING);
      return `${value.source.id}:${value.span.start}(${all([value.keywords, value.decorates, ...value.args])})`;
    case "class":
      return `${value.source.id}:${value.span.start}`;
    case "function":
      // Closures of one function differ in the variables that they see.
      return `${value.source.id}:${value.span.start}${all([...value.renamed, value.self])}${isExact ? idOf(value.lookup) : ""}`;
  }
}

const contents = new WeakMap<object, Set<string>>();

/**
 * Whether a long collection has already been given something just like this. Code that adds to a list in a loop
 * over that same list would otherwise double it with every pass.
 */
export function isRepeat(collection: readonly unknown[], value: Value): boolean {
  if (collection.length < FEW_ITEMS) return false;
  const seen = contents.get(collection) ?? new Set();
  contents.set(collection, seen);
  return seen.size === seen.add(sketch(value, 5, true)).size;
}

export class Progress {
  readonly #seen = new Map<Span, Set<string>>();
  /** By function, then by the call that runs it. */
  readonly #idleRuns = new Map<Span, Map<Span, number>>();
  /** The calls that have been run since the last discovery, and showed nothing. */
  readonly #repeats = new Set<string>();
  /** The names of the functions that have shown something. Code that calls one is worth running. */
  readonly fruitful = new Set<string>();
  readonly #shown = new Set<Span>();
  #notes = 0;
  #discoveries = 0;

  /** Notes that some code made or stored values that may concern tools. */
  note(place: Span, values: readonly (Value | undefined)[]): void {
    const seen = this.#seen.get(place) ?? new Set();
    const { size } = seen;
    this.#seen.set(place, seen.add(values.map((value) => sketch(value, 3, false)).join()));
    this.#notes++;
    if (seen.size === size) return;
    this.#discoveries++;
    this.#repeats.clear();
    renew();
  }

  /** Whether a call has been run with just these arguments, and so can wait until its value is wanted. */
  isRepeatedCall(code: Closure, call: Span, { args, keywords }: Arguments, self: Value | undefined): boolean {
    if ((this.#idleRuns.get(code.node)?.get(call) ?? 0) < LIMITS.idleRuns) return false;
    const key = [code, self, keywords, ...args].map((value) => sketch(value, 4, true)).join("\n");
    return this.#repeats.size === this.#repeats.add(key).size;
  }

  /** Whether a function has been run several times with no caller, and has stopped showing anything new. */
  isExhausted({ node }: Closure): boolean {
    return (this.#idleRuns.get(node)?.get(node) ?? 0) >= Math.max(1, LIMITS.idleRuns);
  }

  hasShown({ node }: Closure): boolean {
    return this.#shown.has(node);
  }

  track<Result>(code: Span, call: Span, name: string | undefined, run: () => Result): Result {
    const [notes, before] = [this.#notes, this.#discoveries];
    const result = run();
    if (this.#notes > notes) this.#shown.add(code);
    if (name && this.#notes > notes) this.fruitful.add(name);
    const byCall = this.#idleRuns.get(code) ?? new Map<Span, number>();
    this.#idleRuns.set(
      code,
      byCall.set(call, this.#discoveries === before ? (byCall.get(call) ?? 0) + 1 : 0),
    );
    return result;
  }
}
