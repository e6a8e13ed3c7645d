/** Runs what nothing has called, such as route handlers and exported factories, and the calls that were put off. */
import type { Span } from "../../../base/source/node.js";
import { MUTATING } from "./builtins.js";
import { turnsOver } from "./members.js";
import { contentOf, DECLARES } from "./progress.js";
import type { Postponed, Run } from "./run.js";
import {
  atHand,
  type Class,
  type Closure,
  defer,
  force,
  NOTHING,
  optionsOf,
  type Origin,
  codeAt,
  type Value,
  undecorated,
} from "./values.js";

/** Finds each different match in a piece of code. One piece is met many times, so it is read only once. */
function matcher(pattern: RegExp): (at: Origin) => readonly string[] {
  const known = new WeakMap<Span, readonly string[]>();
  return (at) => {
    const matches = known.get(at.span) ?? [...new Set(codeAt(at).match(pattern))];
    known.set(at.span, matches);
    return matches;
  };
}

const calleesIn = matcher(/(?<![\w$])[\w$]+(?=[(<[])/g);
const wordsIn = matcher(/[A-Za-z_$][\w$]*/g);

/** Work that waits until a name that it uses turns out to concern tools. */
interface Waiting {
  isDone?: boolean;
  readonly start: () => void;
}

function begin(waiting: Waiting): void {
  if (waiting.isDone) return;
  waiting.isDone = true;
  waiting.start();
}

function wait(byName: Map<string, Waiting[]>, waiting: Waiting, names: readonly string[]): void {
  for (const name of new Set(names)) {
    const others = byName.get(name);
    if (others) others.push(waiting);
    else byName.set(name, [waiting]);
  }
}

/** Goes on until nothing that is left can concern a tool, however many callers deep that is. */
export class Scheduler {
  readonly #run: Run;
  readonly #classes = new Set<Span>();
  /** Functions by the names that they call, and what was put off by each word in it. */
  readonly #byCallee = new Map<string, Waiting[]>();
  readonly #byWord = new Map<string, Waiting[]>();
  readonly #skipped: [Closure, Waiting][] = [];
  /** What belongs to files that are only imported. One of them may yet be searched. */
  readonly #unsearched: (Closure | Class | Postponed)[] = [];
  /** By its place, what each call that was put off has been resumed with, and which run of it had that first. */
  readonly #resumed = new Map<Span, Map<string, Origin>>();
  readonly #repeated = new Set<Span>();
  readonly #wanted = new Set<string>();

  constructor(run: Run) {
    this.#run = run;
  }

  /** `wanted` are names whose every use is worth running, such as a variable that holds an agent. */
  finish(wanted: readonly string[] = []): void {
    for (const name of wanted) this.#wanted.add(name);
    for (const item of this.#unsearched.splice(0)) this.#consider(item);
    for (const [code, waiting] of this.#skipped) if (this.#usesWanted(code)) begin(waiting);
    this.#drain();
    this.#repeatGrownLoops();
    this.#drain();
  }

  #drain(): void {
    const { unvisited, postponed, progress } = this.#run;
    let known: number;
    do {
      for (const item of unvisited) this.#consider(item);
      unvisited.length = 0;
      for (const item of postponed.splice(0)) this.#consider(item);
      // The set grows on the way, as each caller of a fruitful function proves fruitful itself.
      for (const name of progress.fruitful) this.#byCallee.get(name)?.splice(0).forEach(begin);
      known = progress.fruitful.size;
      for (const name of progress.declaring) this.#byWord.get(name)?.splice(0).forEach(begin);
    } while (unvisited.length + postponed.length > 0 || progress.fruitful.size > known);
  }

  #consider(item: Closure | Class | Postponed): void {
    const run = this.#run;
    if ("work" in item) {
      if (!item.work.compute) return;
      if (!item.at.source.isSearched && !item.entry?.source.isSearched)
        return void this.#unsearched.push(item);
      const waiting = { start: () => this.#resume(item) };
      const { at } = item;
      const mayDeclare = (name: string) =>
        DECLARES.test(name) || (MUTATING.test(name) && at.source.mentionsTools(at.span));
      if (calleesIn(at).some(mayDeclare)) begin(waiting);
      else
        wait(this.#byWord, waiting, [...wordsIn(at), ...item.inputs.flatMap((input) => namesBehind(input))]);
    } else if (!item.source.isSearched) this.#unsearched.push(item);
    else if (item.kind === "function") this.#considerFunction(item);
    else if (this.#classes.size < this.#classes.add(item.node).size)
      run.enter(item, () => visitClass(item, run));
  }

  #resume(item: Postponed): void {
    const { at, entry, inputs, work } = item;
    const given = this.#resumed.get(at.span) ?? new Map<string, Origin>();
    this.#resumed.set(at.span, given);
    const resumed = defer(() => {
      // What a function with no caller shows is dropped once it has one, so it cannot stand for another's work.
      const assumed = entry && "invoke" in entry ? `${entry.source.id}:${entry.span.start}` : "";
      const content = `${assumed}\n${contentOf(inputs)}`;
      if (!given.has(content)) given.set(content, at);
      // One run of a call may be put off again on its way to the callee, and that is no repeat.
      return given.get(content) === at ? force(work) : NOTHING;
    });
    if (work.compute) this.#run.resume({ ...item, work: resumed });
    this.#credit(at, inputs);
  }

  /** A function declares what its calls do, even those that were put off. So its callers are worth running. */
  #credit(call: Origin, inputs: Postponed["inputs"]): void {
    const { fruitful, declaring } = this.#run.progress;
    const callees = [...calleesIn(call), ...inputs.flatMap((input) => namesBehind(input))];
    if (!call.within || !callees.some((name) => declaring.has(name))) return;
    fruitful.add(call.within.name);
    declaring.add(call.within.name);
  }

  /** Each is repeated once, as a loop may add to its own collection. */
  #repeatGrownLoops(): void {
    for (const { at, entry, collection, size, again } of this.#run.watched.values()) {
      const repeat = () => {
        if (turnsOver(collection, at).length <= size) return NOTHING;
        this.#repeated.add(at.span);
        return again();
      };
      if (!this.#repeated.has(at.span)) this.#run.resume({ at, entry, work: defer(repeat) });
    }
  }

  #considerFunction(code: Closure): void {
    const run = this.#run;
    // A function that showed nothing with its callers' arguments may still show what it would do with others.
    const isKnown = () =>
      (run.called.has(code.node) && run.progress.hasShown(code)) ||
      run.abandoned.has(code.node) ||
      run.progress.isExhausted(code);
    const waiting = {
      start() {
        if (!isKnown()) run.enter(code, () => code.invoke(undefined, code.self, code));
      },
    };
    if (isKnown()) return;
    // Most functions have nothing to do with tools, and not even lowering them is worth the time.
    if (code.source.mentionsTools(code.span)) {
      begin(waiting);
      return;
    }
    const text = codeAt(code);
    const callees = calleesIn(code);
    const isDescribed = text.includes("description") && /parameters|schema/i.test(text);
    if (isDescribed || callees.some((name) => isFrameworks(code, name, run)) || this.#usesWanted(code)) {
      begin(waiting);
      return;
    }
    this.#skipped.push([code, waiting]);
    wait(
      this.#byCallee,
      waiting,
      callees.flatMap((name) => [name, ...namesBehind(code.lookup(name))]),
    );
  }

  #usesWanted(code: Closure): boolean {
    return this.#wanted.size > 0 && wordsIn(code).some((word) => this.#wanted.has(word));
  }
}

/** A function's own name, which an alias hides. For a closure, the names of those that it was made around too. */
function namesBehind(value: Value | undefined, seen = new Set<Value>()): string[] {
  return optionsOf(value ?? NOTHING, (deferred) => deferred.value !== undefined).flatMap((known) => {
    if (known.kind !== "function" || seen.size === seen.add(known).size) return [];
    const name = (known.node.name ?? known.variable)?.name;
    const callees = known.node.name ? [] : calleesIn(known);
    return [...(name ? [name] : []), ...callees.flatMap((callee) => namesBehind(known.lookup(callee), seen))];
  });
}

function isFrameworks(code: Closure, name: string, run: Run): boolean {
  const value = code.lookup(name);
  return (
    /^[A-Z]\w*Agent$|^Agent$/.test(name) ||
    (value?.kind === "opaque" && value.path !== "" && run.host.isFramework(value.path))
  );
}

function visitClass(made: Class, run: Run): void {
  const self = made.instantiate(undefined, made);
  for (const [name, { value }] of made.members.fields) {
    const methods = name === "constructor" || name === "#fields" ? [] : atHand(value).flatMap(undecorated);
    for (const method of methods) if (method.kind === "function") run.meet({ ...method, self });
  }
}
