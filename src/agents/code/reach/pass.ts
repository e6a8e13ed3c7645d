/** One run of the reach pass over a program: its summaries, its limits, and the names that it has resolved. */
import { escapeRegExp } from "../../../base/text/escape.js";
import { lineageOf } from "../evaluate/members.js";
import type { Run } from "../evaluate/run.js";
import { type Class, codeAt, NOTHING, type SourceFile } from "../evaluate/values.js";
import type { ImportNode } from "../ir.js";
import {
  type Abstract,
  type Arguments,
  type Callable,
  type Constructor,
  holdsLocalFunction,
  localFunctionsIn,
} from "./atoms.js";
import { constant, isUnset, NEVER, objectOf, type Step, stringsIn, UNKNOWN } from "./atoms.js";
import { type Fact, Facts, valuesIn } from "./facts.js";
import type { Dispatch, Program } from "./frame.js";
import { follow, nameOfParameter } from "./interpreter.js";
import { KnownValues } from "./known.js";
import { memberOf } from "./members.js";
import { bounded, spend, stepsTaken } from "./meter.js";
import { Journal, type Scope } from "./scope.js";
import { EMPTY, Summaries, type Summary } from "./summaries.js";
import { idOf, union } from "./union.js";

/** Past one of these a call is not followed, and the tool's list says so. */
export const REACH_LIMITS = {
  stepsPerTool: 1_000_000,
  /** What all the tools may spend together, and what each of them adds. */
  stepsInAll: 4_000_000,
  addedPerTool: 20_000,
  callDepth: 100,
};

/** A function that runs for a tool, and what it is given. */
export interface Entry {
  readonly callee: Callable;
  readonly given: Arguments;
  readonly partOfCall?: Dispatch["partOfCall"];
}

const ANY_ARGUMENTS: Arguments = { args: [], rest: UNKNOWN, keywords: UNKNOWN };
export const TOOL_NAME = /^_*(?:(?:tool|function|func|fn)_?)?name$|^tool$/i;
const FIELD_TYPE = /(?<=^[ \t]+(?:\w+ )*\w+[?!]?: ).*/gm;
const CLASS_NAME = /(?<![\w$.])[A-Z]\w*[a-z]\w*/g;

export class ReachPass implements Program {
  readonly known = new KnownValues((source, name) => this.#assignedToVariable(source, name));
  readonly #run: Run;
  #summaries = new Summaries();
  readonly #later = new Map<SourceFile | Class, Map<string, Abstract>>();
  readonly #classes = new Map<SourceFile, Constructor[]>();
  /** The calls that are being followed in place. */
  readonly #inlined = new Set<string>();
  #depth = 0;
  /** How many functions on the stack are being followed for every tool, and not for this one. */
  #sharedDepth = 0;
  #toolName = "";
  /** The count of steps at which the tool in hand has spent its share. */
  #end = 0;
  #shared = REACH_LIMITS.stepsInAll;

  constructor(run: Run) {
    this.#run = run;
  }

  /** All that a tool's handlers do. */
  factsOf(toolName: string, entries: readonly Entry[]): Fact[] {
    this.#toolName = toolName;
    this.#shared += REACH_LIMITS.addedPerTool;
    const start = stepsTaken();
    this.#end = start + Math.min(REACH_LIMITS.stepsPerTool, this.#shared);
    const facts = new Facts();
    for (const { callee, given, partOfCall } of entries) {
      const dispatch = partOfCall && { partOfCall, facts };
      const found = this.#follow(callee, given, new Journal(), dispatch).facts;
      for (const fact of found) if (!dispatch || fact.outcome === "limit") facts.add(fact);
    }
    this.#shared -= Math.min(stepsTaken(), this.#end) - start;
    if (this.isExhausted) this.#summaries.forgetCut();
    return facts.all;
  }

  get isExhausted(): boolean {
    return stepsTaken() >= this.#end;
  }

  load(node: ImportNode, source: SourceFile): Abstract {
    const at = { source, span: node };
    return union(bounded(() => [this.known.convert(this.#run.host.load(node, source), at)]));
  }

  call(callee: Callable, written: Arguments, step: Step, journal: Journal): Summary {
    // Summaries serve every tool, so only a call outside them may depend on which tool it is.
    const given = this.#sharedDepth === 0 ? withToolName(callee, written, this.#toolName) : written;
    if (this.isExhausted || this.#depth >= REACH_LIMITS.callDepth) return givenUp(callee, step);
    // A local function sees its maker's inputs, so no summary can stand for a call that involves one.
    if (!holdsLocalFunction(callee) && !valuesIn(given).some((value) => value.some(holdsLocalFunction))) {
      const summary = this.#summaries.apply(callee, given, step, (one, shaped) =>
        this.#followForAll(one, shaped),
      );
      spend(summary.facts.length);
      if (![summary.result, ...summary.changed.values()].some((value) => value.some(holdsLocalFunction)))
        return summary;
    }
    return this.#inline(callee, given, step, journal);
  }

  #inline(callee: Callable, given: Arguments, step: Step, journal: Journal): Summary {
    // A wrapper may be met again around other functions. With the same ones it is recursion, and adds nothing.
    const locals = localFunctionsIn([callee, ...valuesIn(given).flat()]);
    const key = [callee.outer, ...new Set([callee, ...locals].map(({ node }) => node))].map(idOf).join();
    if (this.#inlined.has(key)) return { ...EMPTY, result: UNKNOWN };
    this.#inlined.add(key);
    const summary = this.#follow(callee, given, journal);
    this.#inlined.delete(key);
    return summary;
  }

  #followForAll(callee: Callable, given: Arguments): Summary {
    this.#sharedDepth++;
    const summary = this.#follow(callee, given, new Journal());
    this.#sharedDepth--;
    return summary;
  }

  #follow(callee: Callable, given: Arguments, journal: Journal, dispatch?: Dispatch): Summary {
    this.#depth++;
    const summary = follow(this, callee, given, journal, dispatch);
    this.#depth--;
    return summary;
  }

  /** `let db`, which some function sets when the program starts. */
  #assignedToVariable(source: SourceFile, name: string): Abstract {
    const assigns = new RegExp(`(?<![\\w$.])${escapeRegExp(name)}\\s*(?:\\?\\?|\\|\\|)?=(?!=)`);
    return this.#once(source, name, () =>
      [...(this.#run.functions.get(source)?.values() ?? [])]
        .filter((code) => assigns.test(codeAt(code)))
        .map(
          (code) =>
            this.#followForAll(this.known.functionOf(code), ANY_ARGUMENTS).assigned.get(name) ?? NEVER,
        ),
    );
  }

  assignedToField(made: Constructor, name: string): Abstract {
    const assigns = new RegExp(`(?:this|self)\\.${escapeRegExp(name)}\\s*(?::[^=\\n]+|\\?\\?|\\|\\|)?=(?!=)`);
    const self = [objectOf(made.made, { instanceOf: made })];
    return this.#once(made.made, name, () =>
      bounded(() => lineageOf(made.made))
        .filter((owner) => codeAt(owner).includes(name))
        .flatMap((owner) =>
          [...owner.members.fields].flatMap(([key, { value }]) =>
            key === "#fields" || assigns.test(codeAt("span" in value ? value : owner))
              ? this.known.convert(value, owner)
              : NEVER,
          ),
        )
        .map((method) => {
          if (method.kind !== "function") return NEVER;
          const changed = this.#followForAll({ ...method, self }, ANY_ARGUMENTS).changed.get("this");
          return memberOf(changed ?? NEVER, name).filter((atom) => !isUnset([atom]));
        }),
    );
  }

  /** While a name is being worked out it has no value, so the summaries of that time are not kept. */
  #once(owner: SourceFile | Class, name: string, find: () => Abstract[]): Abstract {
    const values = this.#later.get(owner) ?? new Map<string, Abstract>();
    this.#later.set(owner, values);
    if (!values.has(name)) {
      const outer = this.#summaries;
      this.#summaries = new Summaries();
      values.set(name, NEVER).set(name, union(find()));
      this.#summaries = outer;
    }
    return values.get(name) ?? NEVER;
  }

  classesIn(source: SourceFile, scope: Scope): readonly Constructor[] {
    const known = this.#classes.get(source);
    if (known) return known;
    const named = (text: string, read: (name: string) => Abstract | undefined) =>
      [...new Set(text.match(CLASS_NAME))].flatMap((name) =>
        (read(name) ?? NEVER).filter((atom) => atom.kind === "class"),
      );
    const visible = named(source.text, (name) => scope.read(name));
    // `class App: store: Store`
    const inFields = visible.flatMap(({ made }) =>
      named(codeAt(made).match(FIELD_TYPE)?.join() ?? "", (name) =>
        this.known.convert(made.lookup(name) ?? NOTHING, made),
      ),
    );
    const classes = union([visible, inFields]).filter((atom) => atom.kind === "class");
    this.#classes.set(source, classes);
    return classes;
  }
}

function givenUp(callee: Callable, at: Step): Summary {
  const fact: Fact = { at, callee: callee.name, outcome: "limit", args: [], self: NEVER, via: [] };
  return { ...EMPTY, result: UNKNOWN, facts: [fact] };
}

/** A handler may pass its tool's name to a function that serves many tools. */
function withToolName({ node }: Callable, given: Arguments, name: string): Arguments {
  const isName = (value: Abstract, index: number) => {
    const parameter = node.code().parameters[index];
    return (
      stringsIn(value).includes(name) && parameter !== undefined && TOOL_NAME.test(nameOfParameter(parameter))
    );
  };
  return {
    ...given,
    args: given.args.map((value, index) => (isName(value, index) ? constant(name, "tool name") : value)),
  };
}
