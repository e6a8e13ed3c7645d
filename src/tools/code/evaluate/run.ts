/** The state of one evaluation: what it has seen, what it has yet to run, and what it may still spend. */
import type { Span } from "../../../base/source/node.js";
import type { FunctionNode, ImportNode, NameNode } from "../ir.js";
import { written } from "./members.js";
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

/** Thrown when one module or one function has cost too much. */
export class BudgetSpent extends Error {}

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
  readonly unvisited: (Closure | Class)[] = [];
  /** What has been run with a caller's arguments, or extended. */
  readonly called = new Set<Span>();
  /** Functions that have run and did nothing that concerns tools. Further calls can wait until their value is wanted. */
  readonly inert = new Set<FunctionNode>();
  readonly stack: FunctionNode[] = [];
  /** Where the budget or the stack ran out. */
  readonly abandoned: Origin[] = [];
  /** Grows whenever something happens that may concern tools. */
  events = 0;
  /** The module, function or class that started what is running now. */
  #entry: Origin | undefined;
  #steps = Infinity;

  constructor(host: Host) {
    this.host = host;
  }

  spend(steps = 1): void {
    if ((this.#steps -= steps) < 0) throw new BudgetSpent();
  }

  sight(value: Call | Dict): void {
    if (this.#entry?.source.isSearched || value.source.isSearched)
      this.sightings.push({ value, assuming: this.#entry?.span });
  }

  /** Runs a module or a function that nothing has called, with a budget of its own that grows with its text. */
  enter(origin: Origin, work: () => void): void {
    const outer = { steps: this.#steps, entry: this.#entry, stack: this.stack.splice(0) };
    this.#steps = 200_000 + 50 * (origin.span.end - origin.span.start);
    this.#entry = origin;
    try {
      work();
    } catch (error) {
      if (!(error instanceof BudgetSpent || error instanceof RangeError)) throw error;
      this.abandoned.push(origin);
    } finally {
      this.#steps = outer.steps;
      this.#entry = outer.entry;
      this.stack.splice(0, Infinity, ...outer.stack);
    }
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
