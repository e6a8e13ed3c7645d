/**
 * Says when running a call again would teach nothing. Without this, code that only passes tools around, as an
 * agent's own loop does, would be run once for every path that leads to it.
 */
import type { Span } from "../../../base/source/node.js";
import { LIMITS, renew, spend } from "./budget.js";
import { type Closure, NOTHING, optionsOf, type Value, valuesOf } from "./values.js";

/** The name of a call that makes or registers a tool or an agent. It does not merely run one, ask about one, or make an HTTP agent. */
export const DECLARES =
  /^(?!_*(?:call|run|execute|invoke|handle|render|format|is|has)_?(?:executable_?)?(?:tool|agent)|.*(?:user|https?|proxy)_?agent$)(?:.*(?:tools?|toolset|toolkit|agent)|mount)$/i;

/** Whether something that is put in a collection may be a tool, or a tool's name. */
export function mayBeTool(value: Value): boolean {
  return (
    optionsOf(value, (deferred) => deferred.value !== undefined).some((known) => {
      if (known.kind === "literal") return /^[\w.:-]+$/.test(String(known.value));
      if (known.kind === "call")
        return known.decorates !== undefined || /tool|agent|mcp/i.test(known.path || known.name);
      if (known.kind !== "dict") return known.kind !== "opaque";
      return (
        known.instanceOf !== undefined ||
        ["description", "function", "execute"].some((key) => known.fields.has(key))
      );
    }) ||
    (value.kind === "deferred" && !value.value)
  );
}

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
 * `breadth` is how many items of each collection count.
 */
function sketch(value: Value | undefined, depth: number, breadth: number): string {
  if (!value || depth === 0) return "";
  if (value.kind === "literal") return String(value.value).slice(0, 100);
  // `process.env.A` and `process.env.B` differ.
  if (value.kind === "opaque")
    return value.path || (breadth === Infinity && value.parent?.name === "env" ? value.name : "");
  spend();
  const all = (values: readonly (Value | undefined)[], by = 1) => sketchAll(values, depth - by, breadth);
  switch (value.kind) {
    case "deferred":
      if (!value.value) return breadth === Infinity ? idOf(value) : "";
      return sketch(value.value, depth - Number(value.value.kind === "deferred"), breadth);
    case "union":
      // A condition around a value is no part of it.
      return all(value.options, value.when ? 0 : 1);
    case "list":
      return all(value.items.map((item) => (item.kind === "spread" ? item.value : item)));
    case "dict": {
      optionsOf(value.fields.get("name")?.value ?? NOTHING);
      // A module is known by its file, and an instance by its name and by what it was made from.
      const isWhole = breadth === Infinity && (value.instanceOf ?? value.fallback) !== undefined;
      const parts = isWhole
        ? [value.fields.get("name")?.value, value.given?.keywords, ...(value.given?.args ?? [])]
        : valuesOf(value);
      return `${sketch(value.instanceOf, 1, breadth)}${value.source.id}:${value.span.start}{${all(parts)}}`;
    }
    case "call":
      if (/tool$/i.test(value.name)) optionsOf(value.args[0] ?? NOTHING);
      return `${value.source.id}:${value.span.start}(${all([value.keywords, value.decorates, ...value.args])})`;
    default:
      return `${value.source.id}:${value.span.start}${value.kind === "function" ? all(value.renamed) : ""}`;
  }
}

function sketchAll(values: readonly (Value | undefined)[], depth: number, breadth: number): string {
  if (depth === 0) return "";
  if (values.length < 2) return sketch(values[0], depth, breadth);
  return [...new Set(values.slice(0, breadth).map((item) => sketch(item, depth, breadth)))].join();
}

/** Equal for values that hold the same constants and code. Closures of one function differ in what they see. */
export const contentOf = (values: readonly (Value | undefined)[]): string =>
  values
    .map((value) => (value?.kind === "function" ? idOf(value.lookup) : "") + sketch(value, 5, Infinity))
    .join("\n");

const contents = new WeakMap<object, Set<string>>();

/**
 * Whether a long collection has already been given something just like this. Code that adds to a list in a loop
 * over that same list would otherwise double it with every pass.
 */
export function isRepeat(collection: readonly unknown[], value: Value): boolean {
  if (collection.length < FEW_ITEMS) return false;
  const seen = contents.get(collection) ?? new Set();
  contents.set(collection, seen);
  return seen.size === seen.add(contentOf([value])).size;
}

export class Progress {
  readonly #seen = new Map<Span, Set<string>>();
  /** By function, then by the call that runs it. */
  readonly #idleRuns = new Map<Span, Map<Span, number>>();
  /** What each idle function has been given. */
  readonly #repeats = new Set<string>();
  /** The names of the functions that have shown something. Code that calls one is worth running. */
  readonly fruitful = new Set<string>();
  /** The names of those that have made or registered a tool or an agent. Every call of one is worth finishing. */
  readonly declaring = new Set<string>();
  readonly #shown = new Set<Span>();
  readonly #declared = new Set<Span>();
  #notes = 0;
  #declarations = 0;
  #discoveries = 0;
  /** How many different things have been declared. */
  newDeclarations = 0;

  /** Notes that some code made or stored values that may concern tools. */
  note(place: Span, values: readonly (Value | undefined)[], isDeclaration: boolean): void {
    if (isDeclaration) this.#declarations++;
    const seen = this.#seen.get(place) ?? new Set();
    const { size } = seen;
    this.#seen.set(place, seen.add(values.map((value) => sketch(value, 3, FEW_ITEMS)).join()));
    this.#notes++;
    if (seen.size === size) return;
    this.#discoveries++;
    if (isDeclaration) this.newDeclarations++;
    renew(isDeclaration);
  }

  /** Runs a call, unless it has been run to its end with just these arguments. Then it gives nothing. */
  unlessRepeated(
    code: Closure,
    call: Span,
    inputs: readonly (Value | undefined)[],
    assumedIn: Span | undefined,
    run: () => Value,
  ): Value | undefined {
    if ((this.#idleRuns.get(code.node)?.get(call) ?? 0) < LIMITS.idleRuns) return run();
    const key = `${idOf(code.node)}${assumedIn ? idOf(assumedIn) : ""}\n${contentOf(inputs)}`;
    if (!this.#repeats.has(key)) {
      const result = run();
      this.#repeats.add(key);
      return result;
    }
    // Its callers show what it would have shown.
    if (this.#shown.has(code.node)) this.#notes++;
    if (this.#declared.has(code.node)) this.#declarations++;
    return undefined;
  }

  /** Whether a function has been run several times with no caller, and has stopped showing anything new. */
  isExhausted({ node }: Closure): boolean {
    return (this.#idleRuns.get(node)?.get(node) ?? 0) >= Math.max(1, LIMITS.idleRuns);
  }

  hasShown({ node }: Closure): boolean {
    return this.#shown.has(node);
  }

  track<Result>(code: Span, call: Span, name: string | undefined, run: () => Result): Result {
    const [notes, declarations, before] = [this.#notes, this.#declarations, this.#discoveries];
    const result = run();
    if (this.#notes > notes) this.#shown.add(code);
    if (this.#declarations > declarations) this.#declared.add(code);
    if (name && this.#notes > notes) this.fruitful.add(name);
    if (name && this.#declarations > declarations) this.declaring.add(name);
    const byCall = this.#idleRuns.get(code) ?? new Map<Span, number>();
    this.#idleRuns.set(
      code,
      byCall.set(call, this.#discoveries === before ? (byCall.get(call) ?? 0) + 1 : 0),
    );
    return result;
  }
}
