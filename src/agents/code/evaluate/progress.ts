/**
 * Says when running a call again would teach nothing. Without this, code that only passes tools around, as an
 * agent's own loop does, would be run once for every path that leads to it.
 */
import type { Span } from "../../../base/source/node.js";
import { renew, spend } from "./budget.js";
import { NOTHING, optionsOf, type Value } from "./values.js";

/** A call is put off once it has run this many times in a row and shown nothing new. */
const MAX_IDLE_RUNS = 3;
const MAX_ITEMS = 12;
const PENDING = "\0";

/** Enough of a value to tell one tool, agent or server from another. A name is followed even into another file. */
function fingerprint(value: Value | undefined, depth = 3): string {
  if (!value || depth === 0) return "";
  spend();
  const all = (values: readonly (Value | undefined)[]) =>
    values
      .slice(0, MAX_ITEMS)
      .map((item) => fingerprint(item, depth - 1))
      .join();
  switch (value.kind) {
    case "literal":
      return String(value.value).slice(0, 100);
    case "opaque":
      return value.path;
    case "deferred":
      return value.value
        ? fingerprint(value.value, depth - Number(value.value.kind === "deferred"))
        : PENDING;
    case "union":
      return all(value.options);
    case "list":
      return all(value.items.slice(0, MAX_ITEMS).map((item) => (item.kind === "spread" ? item.value : item)));
    case "dict":
      optionsOf(value.fields.get("name")?.value ?? NOTHING);
      return `${fingerprint(value.instanceOf, 1)}${value.source.id}:${value.span.start}{${all([...Array.from(value.fields.values(), (field) => field.value), ...value.spreads])}}`;
    case "call":
      if (/tool$/i.test(value.name)) optionsOf(value.args[0] ?? NOTHING);
      return `${value.source.id}:${value.span.start}(${all([value.keywords, value.decorates, ...value.args])})`;
    default:
      return `${value.source.id}:${value.span.start}${value.kind === "function" ? all(value.renamed) : ""}`;
  }
}

const contents = new WeakMap<object, Set<string>>();

/**
 * Whether a long collection has already been given something just like this. Code that adds to a list in a loop
 * over that same list would otherwise double it with every pass.
 */
export function isRepeat(collection: readonly unknown[], value: Value): boolean {
  if (collection.length < MAX_ITEMS) return false;
  const seen = contents.get(collection) ?? new Set();
  contents.set(collection, seen);
  const print = fingerprint(value, 5);
  return !print.includes(PENDING) && seen.size === seen.add(print).size;
}

export class Progress {
  readonly #seen = new Map<Span, Set<string>>();
  /** By function, then by the call that runs it. */
  readonly #idleRuns = new Map<Span, Map<Span, number>>();
  /** The names of the functions that have shown something. Code that calls one is worth running. */
  readonly fruitful = new Set<string>();
  #notes = 0;
  #discoveries = 0;

  /** Notes that some code made or stored values that may concern tools. */
  note(place: Span, values: readonly (Value | undefined)[]): void {
    const seen = this.#seen.get(place) ?? new Set();
    const { size } = seen;
    this.#seen.set(place, seen.add(values.map((value) => fingerprint(value)).join()));
    this.#notes++;
    if (seen.size === size) return;
    this.#discoveries++;
    renew();
  }

  isIdle(code: Span, call: Span): boolean {
    return (this.#idleRuns.get(code)?.get(call) ?? 0) >= MAX_IDLE_RUNS;
  }

  track<Result>(code: Span, call: Span, name: string | undefined, run: () => Result): Result {
    const [notes, before] = [this.#notes, this.#discoveries];
    const result = run();
    if (name && this.#notes > notes) this.fruitful.add(name);
    const byCall = this.#idleRuns.get(code) ?? new Map<Span, number>();
    this.#idleRuns.set(
      code,
      byCall.set(call, this.#discoveries === before ? (byCall.get(call) ?? 0) + 1 : 0),
    );
    return result;
  }
}
