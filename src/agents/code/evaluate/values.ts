/** What the evaluator knows of a value. No code is run: a value is only as exact as the text allows. */
import type { Span } from "../../../base/source/node.js";
import type { Place } from "../../model.js";
import type { ClassNode, FunctionNode, NameNode, Node } from "../ir.js";
import { spend } from "./budget.js";

export type Value = Literal | List | Dict | Closure | Class | Opaque | Call | Union | Deferred;

export interface SourceFile {
  readonly id: number;
  readonly path: string;
  readonly text: string;
  readonly isPython: boolean;
  /** It is one of the files that were asked about, and not only imported by one. */
  isSearched: boolean;
  /** The packages that it imports. */
  readonly packages: Set<string>;
  /** Whether a part of its text has a word such as "tool". */
  mentionsTools(span: Span): boolean;
}

export interface Origin {
  readonly source: SourceFile;
  readonly span: Span;
  /** The nearest function that has a name. */
  readonly within?: NameNode;
}

/** The names that stand around an expression, for a tool or an agent that has none of its own. */
export interface Holder {
  /** The variable or key that it is assigned to. */
  readonly variable?: NameNode;
  /** The function around it takes tools as a parameter, so it serves whichever agent calls it. */
  readonly isForwarding?: boolean;
}

export type Site = Origin & Holder;

/** What decides whether code runs, or whether a value is kept. */
export interface Test extends Origin {
  /** A `guard` is aclint's own enforcer. An `exit` is a test after which the code returned or went on to the next turn. */
  readonly kind: "branch" | "exit" | "guard";
  readonly value: Value;
}

/** Tests joined by "and", "or" and "not". Few are ever looked at, so none is simplified until then. */
export type Predicate =
  | Test
  | { readonly kind: "not"; readonly of: Predicate }
  | { readonly kind: "all" | "any"; readonly parts: Predicate[] };

/** What has been met on the way to some code, from the module or the uncalled function in which the run began. */
export type Path = readonly Predicate[];

/** The path of the code that is running. Evaluation never awaits, so one serves the whole process. */
export const running: { path: Path; callers: readonly FunctionNode[] } = { path: [], callers: [] };

const PATH_PER_STEP = 32;

/** Work that is put off keeps its `callers`, so that a function that calls itself is known to, whenever that runs. */
export function along<Result>(path: Path, work: () => Result, callers = running.callers): Result {
  // A long path is copied at each branch, so it costs steps too.
  spend(path.length / PATH_PER_STEP);
  const [outerPath, outerCallers] = [running.path, running.callers];
  running.path = path;
  running.callers = callers;
  try {
    return work();
  } finally {
    running.path = outerPath;
    running.callers = outerCallers;
  }
}

export interface Literal extends Origin {
  readonly kind: "literal";
  readonly value: string | number | boolean;
  /** The strings that it was put together from. */
  readonly madeOf?: readonly Literal[];
}

/** A spread is kept as a reference, so that a long chain of them is not copied at every link. */
export interface List {
  readonly kind: "list";
  readonly items: (Value | { readonly kind: "spread"; readonly value: Value })[];
  readonly madeOn: Path;
}

export interface Field {
  value: Value;
  /** Where its key was written. */
  readonly key: Origin;
  /** How many spreads came before it. Those cannot override it. */
  readonly after: number;
  readonly madeOn: Path;
}

/** An object, a dict, a Map, an instance, a module or a scope. */
export interface Dict extends Site {
  readonly kind: "dict";
  readonly fields: Map<string, Field>;
  readonly spreads: Value[];
  /** Entries whose keys cannot be known. */
  readonly computed: { readonly key: Value; readonly value: Value }[];
  readonly madeOn: Path;
  readonly instanceOf?: Class;
  /** What an instance was made from. */
  given?: Arguments;
  /** For a module, what a name that it does not define stands for. */
  fallback?: (key: string) => Value | undefined;
}

export interface Arguments {
  readonly args: readonly Value[];
  readonly keywords?: Dict;
}

export interface Closure extends Site {
  readonly kind: "function";
  readonly node: FunctionNode;
  readonly self?: Value;
  /** What is assigned to its `__name__`. */
  readonly renamed: Value[];
  /** A variable that its body can see. */
  readonly lookup: (name: string) => Value | undefined;
  /** The value of an expression where the function is defined, such as a type hint. */
  readonly evaluate: (node: Node) => Value;
  /** With no arguments given, the parameters are unknown. */
  readonly invoke: (given: Arguments | undefined, self: Value | undefined, site: Site) => Value;
}

export interface Class extends Site {
  readonly kind: "class";
  readonly node: ClassNode;
  readonly bases: readonly Value[];
  readonly members: Dict;
  readonly lookup: (name: string) => Value | undefined;
  readonly evaluate: (node: Node) => Value;
  readonly instantiate: (given: Arguments | undefined, site: Site) => Dict;
}

interface External extends Site {
  /** The last word of its path. */
  readonly name: string;
  /** How it is reached from an import, as in `ai.tool` or `agents.Agent().clone`. Empty if it is not. */
  readonly path: string;
  /** What it is a member or an element of, or what was called to get it. */
  readonly parent?: Opaque | Call;
  /** It comes from a parameter of a function that was run with no caller. */
  readonly parameterOf?: FunctionNode;
  /** What code has added to it, as in `tools = client.get_tools()` and then `tools.append(peek)`. */
  added?: List;
}

/** Something from a package, a global, or anything else that the repository's text does not give. */
export interface Opaque extends External {
  readonly kind: "opaque";
  /** It comes from a file that is already reported as unreadable. */
  readonly isReported?: boolean;
  /** What it was worked out from, if not from its parent. Its name is then the operator or the member. */
  readonly operands?: readonly Value[];
}

/** The result of calling something opaque. Frameworks are recognised by these. */
export interface Call extends External, Arguments {
  readonly kind: "call";
  /** Also holds what is assigned to the result later, as in `agent.tools = []`. */
  keywords?: Dict;
  /** The function or class under it, if it is a decorator. */
  decorates?: Value;
  /** The class whose constructor this call is a part of, as `super().__init__(…)` is. */
  subclass?: Class;
  readonly madeOn: Path;
  /** The variable that it was first given to, for one that a factory returned. */
  heldBy?: NameNode;
  /** The key that it was stored under, if that cannot be known. */
  storedUnder?: Known;
}

export interface Union {
  readonly kind: "union";
  readonly options: readonly Value[];
  /** It is one of its options only if this is met. */
  readonly when?: Predicate;
}

/** An import or a call that is followed only if its value is wanted, so that most files are never parsed. */
export interface Deferred {
  readonly kind: "deferred";
  /** Following it parses no file that would not be parsed anyway. */
  readonly isCheap: boolean;
  compute: (() => Value) | undefined;
  value?: Value;
}

/** A value that is neither a choice nor put off. */
export type Known = Exclude<Value, Union | Deferred>;

/** `null`, `undefined` and `None`. */
export const NOTHING: Union = { kind: "union", options: [] };

export function union(options: readonly Value[]): Value {
  const present = options.filter((option) => option !== NOTHING);
  return present.length > 1 ? { kind: "union", options: present } : (present[0] ?? NOTHING);
}

export const placeOf = ({ source, span }: Origin): Place => ({
  file: source.path,
  span: { start: span.start, end: span.end },
});

export const codeAt = ({ source, span }: Origin) => source.text.slice(span.start, span.end);

export const literalAt = ({ source, span, within }: Origin, value: Literal["value"]): Literal => ({
  kind: "literal",
  source,
  span,
  within,
  value,
});

export const listOf = (items: List["items"]): List => ({ kind: "list", items, madeOn: running.path });
export const spreadOf = (value: Value) => ({ kind: "spread", value }) as const;

export const dictAt = ({ source, span, variable, within }: Site, instanceOf?: Class): Dict => ({
  kind: "dict",
  source,
  span,
  variable,
  within,
  fields: new Map(),
  spreads: [],
  computed: [],
  madeOn: running.path,
  instanceOf,
});

/** What is written in an object, and then what it spreads. */
export function valuesOf({ fields, spreads }: Dict): Value[] {
  const values = [];
  for (const { value } of fields.values()) values.push(value);
  return values.concat(spreads);
}

export const isExternal = (value: Value): value is Opaque | Call =>
  value.kind === "opaque" || value.kind === "call";

/** A value, and all that it is a member or a result of. */
export function chainOf(value: Opaque | Call): (Opaque | Call)[] {
  const chain = [];
  for (let link: Opaque | Call | undefined = value; link; link = link.parent) chain.push(link);
  return chain;
}

/** An unknown value. It remembers what it came from, so that an open place can name its cause. */
export function opaque({ source, span, within }: Origin, name = "", parent?: Opaque | Call): Opaque {
  spend();
  const path = parent?.path ? `${parent.path}${parent.kind === "call" ? "()" : ""}.${name}` : "";
  return { kind: "opaque", source, span, within, name, path, parent, parameterOf: parent?.parameterOf };
}

/** The unknown result of an operator, or an unknown member of something known. */
export function derived({ source, span, within }: Origin, name: string, operands: readonly Value[]): Opaque {
  spend();
  return { kind: "opaque", source, span, within, name, path: "", operands };
}

export function defer(compute: () => Value, isCheap = false): Deferred {
  const { path, callers } = running;
  return { kind: "deferred", isCheap, compute: () => along(path, compute, callers) };
}

/** A value that depends on itself, through a cycle of imports, is nothing until it is known. */
export function force(deferred: Deferred): Value {
  const { compute } = deferred;
  deferred.compute = undefined;
  try {
    if (compute) deferred.value = compute();
  } finally {
    // If the budget ran out, the next to ask must not take it for nothing.
    if (compute && !deferred.value) deferred.compute = compute;
  }
  return deferred.value ?? NOTHING;
}

/** Each thing that a value may be. `follow` says which deferred values to work out; others are left out. */
export function optionsOf(value: Value, follow?: (deferred: Deferred) => boolean): Known[] {
  if (value.kind !== "union" && value.kind !== "deferred") return [value];
  if (value === NOTHING) return [];
  const found: Known[] = [];
  const seen = new Set<Value>();
  const pending: Value[] = [value];
  for (let next = pending.pop(); next; next = pending.pop()) {
    spend();
    if (seen.has(next)) continue;
    seen.add(next);
    if (next.kind === "union") for (const option of next.options.toReversed()) pending.push(option);
    else if (next.kind !== "deferred") found.push(next);
    else if (!next.compute || (follow?.(next) ?? true)) pending.push(force(next));
  }
  return found;
}

/** What a value may be, as far as that is known without parsing another file or running another function. */
export const atHand = (value: Value) => optionsOf(value, (deferred) => deferred.isCheap);

/** The function or class under any decorators from packages. */
export function undecorated(value: Known): Known[] {
  return value.kind === "call" && value.decorates ? optionsOf(value.decorates).flatMap(undecorated) : [value];
}

/** Values of unknown origin are all alike, so one stands for the rest. Otherwise choices would multiply. */
export function distinct<Option extends Value>(options: Option[]): Option[] {
  if (options.length < 2) return options;
  const causes = new Set<FunctionNode | undefined>();
  const texts = new Set<unknown>();
  return options.filter((option) => {
    if (option.kind === "literal") return !option.madeOf || texts.size < texts.add(option.value).size;
    const isUnknown =
      (option.kind === "opaque" ||
        (option.kind === "call" && !option.decorates && !option.source.mentionsTools(option.span))) &&
      option.path === "";
    return !isUnknown || causes.size < causes.add(option.parameterOf).size;
  });
}
