/** The state of one evaluation: what it has seen, what it has yet to run, and what it may still spend. */
import { workingOn } from "../../../base/progress.js";
import type { Span } from "../../../base/source/node.js";
import type { ImportNode, NameNode } from "../ir.js";
import { type Allowance, LIMITS, tentatively, withBudget } from "./budget.js";
import { written } from "./members.js";
import { Progress } from "./progress.js";
import { Skimmer } from "./skimmer.js";
import {
  along,
  defer,
  type Deferred,
  type Path,
  type Call,
  type Class,
  type Closure,
  type Dict,
  dictAt,
  type Origin,
  type SourceFile,
  union,
  type Value,
} from "./values.js";

export interface Scope {
  readonly variables: Dict;
  readonly parent?: Scope;
  readonly kind: "module" | "function" | "class" | "block";
}

/** Where code runs. */
export interface Frame {
  readonly run: Run;
  readonly source: SourceFile;
  readonly scope: Scope;
  readonly within?: NameNode;
  readonly isForwarding?: boolean;
  /** Whether the function has a word such as "tool" in it. */
  readonly mentionsTools: boolean;
  /** The path on which the function was entered. */
  readonly entry: Path;
  readonly returned: Value[];
  readonly yielded: Value[];
}

export interface Host {
  load(node: ImportNode, from: SourceFile): Value;
  /** Whether a path, such as `ai.tool`, leads into a framework. */
  isFramework(path: string): boolean;
}

export interface Sighting {
  readonly value: Call | Dict;
  /** The module, or the function with no caller, that was being run at the time. */
  readonly entry: Origin | undefined;
}

/** A call or a loop that was put off. Its value is worked out if it is wanted, but what else it does is not. */
export interface Postponed {
  readonly at: Origin;
  readonly work: Deferred;
  readonly entry: Origin | undefined;
  /** What it was given. */
  readonly inputs: readonly (Value | undefined)[];
}

/** A loop about tools. It is run again if its collection grows, since code that fills it may be run later. */
export interface Watched extends Pick<Postponed, "at" | "entry"> {
  readonly collection: Value;
  readonly size: number;
  readonly again: () => Value;
}

/** Whether a value may hold a constant, a function or a collection. Those are what tools are made from. */
function isInformative(value: Value | undefined, seen = new Set<Value>()): boolean {
  // Unions share their parts, and to walk each path through them would take exponential time.
  if (value?.kind === "union")
    return seen.size < seen.add(value).size && value.options.some((one) => isInformative(one, seen));
  if (value?.kind === "dict" && value.instanceOf)
    return value.instanceOf.source.mentionsTools(value.instanceOf.node.name ?? value.instanceOf.span);
  if (value?.kind === "call") return value.decorates !== undefined || value.source.mentionsTools(value.span);
  return value !== undefined && value.kind !== "opaque";
}

export class Run {
  readonly host: Host;
  /** The calls, objects and instances that may be a tool or an agent, in the order met. */
  readonly sightings: Sighting[] = [];
  /** The functions and classes that have been met. Those that nothing calls are run with unknown arguments. */
  readonly unvisited: (Closure | Class)[] = [];
  /** The functions that have a name, each as it was first met. */
  readonly functions = new Map<SourceFile, Map<Span, Closure>>();
  readonly postponed: Postponed[] = [];
  readonly watched = new Map<Span, Watched>();
  /** What has been run with a caller's arguments, or extended. */
  readonly called = new Set<Span>();
  readonly progress = new Progress();
  readonly skimmer = new Skimmer(this.progress);
  /** How many calls are on the stack. */
  depth = 0;
  /** Where the budget or the stack ran out. */
  readonly abandoned = new Map<Span, Origin>();
  readonly #exhausted = new Set<Span>();
  /** The module, function or class that started what is running now. */
  #entry: Origin | undefined;
  /** The length of all the code that has been run so far. */
  #size = 0;
  /** The steps that postponed work has taken. */
  #resumed = 0;

  constructor(host: Host) {
    this.host = host;
  }

  /** The function with no caller that is being run. What it shows is dropped if a caller turns up. */
  get assumedIn(): Span | undefined {
    return this.#entry && "invoke" in this.#entry ? this.#entry.span : undefined;
  }

  sight(value: Call | Dict): void {
    this.sightings.push({ value, entry: this.#entry });
  }

  meet(code: Closure | Class): void {
    this.unvisited.push(code);
    if (code.kind !== "function" || !(code.node.name ?? code.variable)) return;
    const known = this.functions.get(code.source) ?? new Map<Span, Closure>();
    this.functions.set(code.source, known.has(code.node) ? known : known.set(code.node, code));
  }

  postpone(at: Origin, inputs: Postponed["inputs"], work: Deferred): Deferred {
    // Code that is given nothing known does no more than it does when it is run with no caller.
    return inputs.some((input) => isInformative(input)) ? this.interrupt(at, inputs, work) : work;
  }

  /** What a limit stopped is kept whatever it was given, since its callers are run only if it shows something. */
  interrupt(at: Origin, inputs: Postponed["inputs"], work: Deferred): Deferred {
    this.postponed.push({ at, inputs, work, entry: this.#entry });
    return work;
  }

  watch(at: Origin, collection: Value, size: number, again: () => Value): void {
    if (!this.watched.has(at.span) && at.source.mentionsTools(at.span))
      this.watched.set(at.span, { at, entry: this.#entry, collection, size, again });
  }

  /** Work that goes on for long, and shows nothing new, is put off. */
  attempt(patience: Allowance, at: Origin, inputs: Postponed["inputs"], work: () => Value): Value {
    return tentatively(patience, work) ?? this.interrupt(at, inputs, defer(work));
  }

  /** Runs a module or a function that nothing has called, with a budget of its own that grows with its text. */
  enter(origin: Origin, work: () => void): void {
    const length = origin.span.end - origin.span.start;
    this.#size += length;
    this.#bounded(origin, LIMITS.baseSteps + LIMITS.stepsPerCharacter * length, work);
  }

  /** Does what was put off. All such work shares one budget, since each piece may put off more. */
  resume({ at, work, entry }: Pick<Postponed, "at" | "work" | "entry">): void {
    const steps = Math.min(
      this.#inspectionSteps,
      10 * LIMITS.baseSteps + LIMITS.stepsPerCharacter * this.#size - this.#resumed,
    );
    const left = this.#bounded(at, steps, () => this.skimmer.follow(at, work, this.#resumed), entry);
    this.#resumed += steps - Math.max(0, left);
  }

  /** Looks into a value. One short call may hand an agent every tool of the repository. */
  inspect(origin: Origin, work: () => void): void {
    // The place is open already, and each further value from it would spend as much in vain.
    if (!this.#exhausted.has(origin.span) && this.#bounded(origin, this.#inspectionSteps, work) < 0)
      this.#exhausted.add(origin.span);
  }

  /** Looking into a value may run code, so each has a budget. */
  inspectEach<Item extends Origin>(values: readonly Item[], visit: (value: Item) => unknown): void {
    for (const value of values) this.inspect(value, () => visit(value));
  }

  get #inspectionSteps(): number {
    return LIMITS.baseSteps + Math.min(this.#size, 30 * LIMITS.baseSteps);
  }

  #bounded(origin: Origin, steps: number, work: () => void, entry = origin): number {
    workingOn(origin.source.path);
    const [outer, depth] = [this.#entry, this.depth];
    [this.#entry, this.depth] = [entry, 0];
    const left = withBudget(steps, () => along([], work, []));
    if (left < 0) this.abandoned.set(origin.span, origin);
    [this.#entry, this.depth] = [outer, depth];
    return left;
  }
}

export function innerScope(parent: Scope, kind: Scope["kind"]): Scope {
  return { variables: dictAt(parent.variables), parent, kind };
}

/** A frame with variables of its own. Its fields are spelt out, as a spread is slow. */
export function inBlock(frame: Frame): Frame {
  const { run, source, within, isForwarding, mentionsTools, entry, returned, yielded } = frame;
  const scope = innerScope(frame.scope, "block");
  return { run, source, scope, within, isForwarding, mentionsTools, entry, returned, yielded };
}

/** The nearest scope that has a variable. With `isLocal`, the search ends at the function. */
export function scopeOf(start: Scope, name: string, isLocal = false): Scope | undefined {
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    if (scope.variables.fields.has(name)) return scope;
    if (isLocal && scope.kind !== "block") break;
  }
  return undefined;
}

export function lookup(start: Scope, name: string): Value | undefined {
  let scope = start;
  for (;;) {
    const field = scope.variables.fields.get(name);
    if (field) return field.value;
    if (!scope.parent) break;
    scope = scope.parent;
  }
  // from tools import *
  const starred = scope.variables.spreads.length > 0 ? written(scope.variables, name) : [];
  return starred.length > 0 ? union(starred) : undefined;
}
