/** The state of one evaluation: what it has seen, what it has yet to run, and what it may still spend. */
import type { Span } from "../../../base/source/node.js";
import type { FunctionNode, ImportNode, NameNode } from "../ir.js";
import { BRIEF, tentatively, withBudget } from "./budget.js";
import { written } from "./members.js";
import { Progress } from "./progress.js";
import {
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

/** What any piece of code may spend, and what each character of it adds. */
const BASE_STEPS = 100_000;
const STEPS_PER_CHARACTER = 20;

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
  /** What was being run with no caller at the time, if anything. */
  readonly assuming: Span | undefined;
}

export class Run {
  readonly host: Host;
  /** The calls, objects and instances that may be a tool or an agent, in the order met. */
  readonly sightings: Sighting[] = [];
  /** The functions and classes of searched files. Those that nothing calls are run with unknown arguments. */
  unvisited: (Closure | Class)[] = [];
  /** What has been run with a caller's arguments, or extended. */
  readonly called = new Set<Span>();
  readonly progress = new Progress();
  stack: FunctionNode[] = [];
  /** Where the budget or the stack ran out. */
  readonly abandoned = new Map<Span, Origin>();
  /** The module, function or class that started what is running now. */
  #entry: Origin | undefined;
  /** The length of all the code that has been run so far. */
  #size = 0;

  constructor(host: Host) {
    this.host = host;
  }

  sight(value: Call | Dict): void {
    if (this.#entry?.source.isSearched || value.source.isSearched)
      this.sightings.push({ value, assuming: this.#entry?.span });
  }

  /** Runs a module or a function that nothing has called, with a budget of its own that grows with its text. */
  enter(origin: Origin, work: () => void): void {
    const length = origin.span.end - origin.span.start;
    this.#size += length;
    this.#bounded(origin, BASE_STEPS + STEPS_PER_CHARACTER * length, work);
  }

  /** Looks into a value. One short call may hand an agent every tool of the repository. */
  inspect(origin: Origin, work: () => void): void {
    this.#bounded(origin, BASE_STEPS + Math.min(this.#size, 30 * BASE_STEPS), work);
  }

  /** Looks at a value that may be anything. The look is cut short if the value has no word such as "tool". */
  glance(value: Call | Dict, work: () => void): void {
    const isLikely =
      value.kind === "call" && (value.source.mentionsTools(value.span) || this.host.isFramework(value.path));
    this.inspect(value, () => (isLikely ? work() : tentatively(BRIEF, work)));
  }

  #bounded(origin: Origin, steps: number, work: () => void): void {
    const [entry, stack] = [this.#entry, this.stack];
    [this.#entry, this.stack] = [origin, []];
    if (!withBudget(steps, work)) this.abandoned.set(origin.span, origin);
    [this.#entry, this.stack] = [entry, stack];
  }
}

export function innerScope(parent: Scope, kind: Scope["kind"]): Scope {
  return { variables: dictAt(parent.variables), parent, kind };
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
