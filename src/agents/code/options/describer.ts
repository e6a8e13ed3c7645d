/** Turns a value into a term. What is known only at run time is described by the expression that makes it. */
import { groupByKeys } from "../../../base/group.js";
import { isAlways, simplified, type Ways } from "../../conditions.js";
import { isHarmlessAnywhere, isModel, isSafeguard } from "../../harmless.js";
import type { Condition } from "../../model.js";
import { hasInput, isInput, keyOfTerm, oneOf, type Term, unordered } from "../../terms.js";
import { branchesOf } from "../evaluate/branches.js";
import { spend, withBudget } from "../evaluate/budget.js";
import { elementsOf, entriesOf, memberOf, option, stringsOf } from "../evaluate/members.js";
import { anyOf, Solver, TRUE } from "../evaluate/predicates.js";
import { isExternal, NOTHING, optionsOf, codeAt, placeOf, union } from "../evaluate/values.js";
import type {
  Arguments,
  Call,
  Class,
  Closure,
  Dict,
  Known,
  List,
  Opaque,
  Origin,
  Predicate,
  Test,
  Value,
} from "../evaluate/values.js";
import { recognise } from "../recognise.js";
import { itemsIn, membersAboutTools, used } from "./code-parts.js";
import type { DataFiles } from "./data-files.js";
import { LISTS_FOLDER } from "./file-names.js";
import { isModelCall, modelSettingsOf } from "./model-settings.js";
import { digestOf, outlineOf } from "./outline.js";
import { isDeciding, withoutNegation } from "./tests.js";

interface View {
  /** How much further to look. A call's arguments take one, and other steps less. */
  readonly depth: number;
  /** Whether a function is the same only if its body is. */
  readonly isStrict?: boolean;
  /** Whether the value is a condition. */
  readonly isTest?: boolean;
  /** The name of the option that the value is written in. */
  readonly key?: string;
  /** The members that are read from the value, which say what part of a file counts. */
  readonly keys?: readonly string[];
  /** Whether a string may name a folder whose files are loaded. */
  readonly isListed?: boolean;
}

/** A value that is too large at one depth is described at the next. It then comes from a program's own plumbing. */
const DEPTHS = { option: [5, 2.5, 1, 0.2], test: [2.5, 1, 0.3] } as const;
const STEPS = 30_000;
/** What each part costs that is no literal. So a long list of names is cheap, and 300 other parts are too many. */
const STEPS_PER_PART = 100;

const COMPARES =
  /^(?:[=!]==?|[<>]=?|in|not in|is|is not|not|!|includes|has|some|every|indexOf|find(?:Index)?|test|match|(?:starts|ends)[wW]ith)$/;

/** A setting from the environment or from a file, as opposed to a program's input. */
const READS_SETTING = /"(?:env|environ|getenv|argv|file)"/;
/** The longest test in another function that is taken for a switch, and not for plumbing. */
const MAX_SWITCH_LENGTH = 160;

const isFlag = (known: Known) => known.kind === "literal" && typeof known.value === "boolean";

const deeper = ({ depth, isStrict, isTest }: View, by: number): View => ({
  depth: depth - by,
  isStrict,
  isTest,
});

const asWritten = (at: Origin) => codeAt(at).replace(/\s+/g, "");

export class Describer {
  readonly #files: DataFiles;
  readonly #giveUp: (at: Origin) => void;
  /** Where the value that is being described is written. */
  #at!: Origin;
  readonly #open = new Set<Known>();
  readonly #tests = new Map<Test, Condition>();
  readonly #interned = new Map<string, Term>();

  constructor(files: DataFiles, giveUp: (at: Origin) => void) {
    this.#files = files;
    this.#giveUp = giveUp;
  }

  term(value: Value, at: Origin, key = ""): Term {
    const view = { key, isStrict: isSafeguard(key) };
    const [deepest, ...shallower] = DEPTHS.option;
    const whole = this.#bounded(value, at, view, [deepest]);
    if (whole !== undefined) return whole;
    const term = this.#bounded(value, at, view, shallower);
    if (term === undefined) this.#giveUp(at);
    // A long list must not hide a change inside one of its items.
    const items = itemsIn(value, at).map((item) => this.#bounded(item, at, view, DEPTHS.option) ?? "?");
    return items.length > 0 ? [term ?? "?", unordered(items)] : (term ?? "?");
  }

  #bounded(value: Value, at: Origin, view: Omit<View, "depth">, depths: readonly number[]): Term | undefined {
    this.#at = at;
    let term: Term | undefined;
    for (const depth of depths) {
      // At the last depth, the steps go into working out the value itself.
      const steps = depth < 1 && !view.isTest ? 40 * STEPS : STEPS;
      if (term === undefined) withBudget(steps, () => (term = this.#value(value, { ...view, depth })));
      this.#open.clear();
    }
    return term;
  }

  /** Some ways, with each test as a term. */
  conditions(ways: Ways<Test>): readonly (readonly Condition[])[] {
    return this.#ways(ways, (test) => {
      const known =
        this.#tests.get(test) ??
        this.#condition(
          test,
          (value) =>
            this.#bounded(value, test, { isStrict: true, isTest: true }, DEPTHS.test) ?? asWritten(test),
        );
      this.#tests.set(test, known);
      return known;
    });
  }

  /** What a tool runs. A constant that it uses counts by value, since a factory may give each tool its own. */
  code(code: Closure | Class): Term {
    const { digest, uses } = outlineOf(code.node);
    const constants = (path: readonly string[]) =>
      optionsOf(used(code, path), () => false).flatMap((known) =>
        known.kind === "literal" ? String(known.value) : [],
      );
    return [digest, ...uses.map((path) => [...path, ...constants(path)])];
  }

  #ways(ways: Ways<Test>, conditionOf: (test: Test) => Condition) {
    const described = ways.map((way) =>
      way.map(({ test, holds }) => {
        const condition = conditionOf(test);
        return { ...condition, holds: condition.holds === holds };
      }),
    );
    return simplified(
      described.map((way) => way.filter((one, at) => way.findIndex(({ test }) => test === one.test) === at)),
    );
  }

  #condition(test: Test, describe: (value: Value) => Term): Condition {
    const { test: value, holds } = withoutNegation({ test: test.value, holds: true });
    const term = describe(value);
    // One test in two runs of a function must be one term, so that its two outcomes cancel.
    const key = keyOfTerm(term);
    if (!this.#interned.has(key)) this.#interned.set(key, term);
    return { test: this.#interned.get(key) ?? term, holds, at: placeOf(test) };
  }

  #value(value: Value, view: View): Term {
    const branches = branchesOf(value).map(([known, met]) => ({
      known,
      met,
      term: this.#seenFromHere(known, view),
    }));
    const [only] = branches;
    if (only?.met === TRUE && branches.length === 1) return only.term;
    // In a test, a default, or a string that some caller passes, adds nothing to "anything".
    const isAny = view.isTest && branches.some(({ term }) => isInput(term));
    const kept = branches.filter(({ known }) => !(isAny && known.kind === "literal" && !isFlag(known)));
    const terms = Array.from(groupByKeys(kept, ({ term }) => [keyOfTerm(term)]).values(), (same) =>
      this.#conditional(same, view),
    );
    // Inputs that callers pass stand for one another. Those of one function, as in `user.admin || user.member`, do not.
    const makers = new Set(
      kept.flatMap(({ known, term }) => (isInput(term) && "within" in known ? [known.within] : [])),
    );
    const isWritten = makers.size === 1 && (view.isStrict === true || makers.has(this.#at.within));
    if (isWritten && terms.filter(isInput).length > 1) return ["either", unordered(terms)];
    return terms.length > 0 ? oneOf(terms) : "null";
  }

  /** One term, with the conditions under which the value is that. */
  #conditional(branches: readonly { known: Known; met: Predicate; term: Term }[], view: View): Term {
    const [{ known, term }] = branches as [(typeof branches)[number]];
    const inner = { ...deeper(view, 1.5), isTest: true };
    if (inner.depth <= 0 || isInput(term)) return term;
    const conditions = new Map<Test, Condition>();
    const conditionOf = (test: Test) => {
      const condition = conditions.get(test) ?? this.#condition(test, (tested) => this.#value(tested, inner));
      conditions.set(test, condition);
      return condition;
    };
    const isSwitch = (term: Term) =>
      !hasInput(term) && keyOfTerm(term).length <= MAX_SWITCH_LENGTH && !keyOfTerm(term).includes('"null"');
    const counts = (test: Test) =>
      isDeciding(test) &&
      (!this.#isElsewhere(test) ||
        ((isFlag(known) || known.kind === "list") && view.isStrict === true) ||
        isSwitch(conditionOf(test).test));
    const when = this.#ways(new Solver(counts).waysOf(anyOf(branches.map(({ met }) => met))), conditionOf);
    const ofWay = (way: (typeof when)[number]) =>
      unordered(way.map(({ test, holds }) => [String(holds), test]));
    return isAlways(when) ? term : ["when", unordered(when.map(ofWay)), term];
  }

  #isElsewhere({ within }: Origin): boolean {
    return within !== undefined && within !== this.#at.within;
  }

  /** How another function comes by its input is no part of this expression, and it changes with every refactor. */
  #seenFromHere(known: Known, view: View): Term {
    const term = this.#known(known, view);
    if (!isExternal(known) || !this.#isElsewhere(known)) return term;
    const isMade = known.kind === "call" && known.path !== "" && !known.path.includes("()");
    // What a safeguard's helper asks, as in `user.role === "admin"`, is a part of the safeguard.
    const isAsked = view.isStrict === true && (known.kind === "call" || COMPARES.test(known.name));
    const isConstant = known.kind === "opaque" && known.path !== "" && !known.path.includes("()");
    const isTelling =
      isAsked ||
      isConstant ||
      (isMade && (/^[A-Z]/.test(known.name) || !hasInput(term))) ||
      READS_SETTING.test(keyOfTerm(term));
    return isTelling ? term : { input: known.name };
  }

  #known(known: Known, view: View): Term {
    spend(0.5);
    if (known.kind === "literal") {
      const [text, from] = [String(known.value), known.source.path];
      const content = view.isListed
        ? this.#files.listingOf(text, from)
        : this.#files.contentOf(text, from, view.keys ?? []);
      return content ? ["file", JSON.stringify(known.value), content] : JSON.stringify(known.value);
    }
    // In a test, a tool stands only for itself.
    const [name] =
      view.isTest && known.kind === "dict" && known.fields.has("description")
        ? stringsOf(option(known, "name"))
        : [];
    if (name) return ["tool", name.value];
    if (view.depth <= 0 || this.#open.has(known)) return "…";
    spend(STEPS_PER_PART);
    this.#open.add(known);
    const term = this.#compound(known, view);
    this.#open.delete(known);
    return term;
  }

  #compound(known: Exclude<Known, { kind: "literal" }>, view: View): Term {
    if (known.kind === "list") return this.#list(known, view);
    if (known.kind === "function") return this.#function(known, view);
    if (known.kind === "class") return this.#class(known, view);
    if (known.kind === "opaque") return this.#opaque(known, view);
    // An agent or a server is a node of its own, so a change to it is told there.
    const { attachments, openings } = recognise(known);
    const agent = attachments.find(({ owner, isModelCall }) => !owner && !isModelCall)?.agent;
    if (agent !== undefined) return ["agent", { name: agent, body: known.variable?.name ?? agent }];
    if (openings.some(({ server }) => server) && attachments.length === 0 && known.source.isSearched)
      return "server";
    if (known.kind === "call") return this.#call(known, view);
    if (!known.instanceOf)
      return known.fallback ? "module" : this.#entries(known, { ...view, depth: view.depth - 0.1 });
    return [
      this.#class(known.instanceOf, view, known),
      this.#arguments(known.given ?? { args: [] }, deeper(view, 1)),
    ];
  }

  /** A class that is no safeguard is the same if it keeps its name or its body, and each member that concerns tools. */
  #class(made: Class, view: View, given?: Dict): Term {
    const name = (made.node.name ?? made.variable)?.name;
    const identity = { name: name ?? digestOf(made.node), body: digestOf(made.node) };
    if (isSafeguard(name ?? "") || (view.isStrict === true && !view.isTest))
      return this.#function(made, { ...view, isStrict: true });
    // A test that calls a method has that method's value, so an object in a test is only there or missing.
    if (view.isTest) return identity;
    const instance = given ?? made.instantiate(undefined, made);
    const members = membersAboutTools(instance, made).map((key) => [
      key,
      this.#value(memberOf(instance, key, made), { ...deeper(view, 0.1), key, isStrict: isSafeguard(key) }),
    ]);
    return [identity, unordered(members)];
  }

  /** The order of plain words or of functions seldom matters. That of a command line or of rules does. */
  #list(list: List, view: View): Term {
    const elements = elementsOf(list, this.#at);
    const terms = elements.map((element) => this.#value(element, deeper(view, 0.1)));
    const isPlain = (known: Known) =>
      known.kind === "literal"
        ? !String(known.value).startsWith("-")
        : known.kind === "function" ||
          (known.kind === "dict" && view.isTest) ||
          (known.kind === "call" && known.decorates !== undefined);
    return optionsOf(union(elements)).every(isPlain) ? unordered(terms) : terms;
  }

  #entries(dict: Dict, view: View): Term {
    const entries = entriesOf(dict).flatMap(({ key, value }): Term[] => {
      const name = stringsOf(key)[0]?.value ?? "";
      const isText = optionsOf(value).every(({ kind }) => kind !== "dict" && kind !== "list");
      if (value === NOTHING || (isHarmlessAnywhere(name) && isText)) return [];
      if (isModel(name) && isText) return this.#model(value, view);
      const inner = { ...deeper(view, 0), key: name, isStrict: view.isStrict === true || isSafeguard(name) };
      return [[name || this.#value(key, inner), this.#value(value, inner)]];
    });
    return unordered(entries);
  }

  #model(model: Value, view: View): Term[] {
    return modelSettingsOf(model).map(([name, value]) => [name, this.#value(value, deeper(view, 1))]);
  }

  #arguments({ args, keywords }: Arguments, view: View): Term {
    const named = keywords ? this.#entries(keywords, view) : unordered([]);
    return [...args.map((argument) => this.#value(argument, view)), named];
  }

  #call(call: Call, view: View): Term {
    if (isModelCall(call)) return unordered(this.#model(call, view));
    // `config.get("limit")` reads a member.
    const key = call.name === "get" ? stringsOf(call.args[0] ?? NOTHING)[0]?.value : undefined;
    const keys = key === undefined ? view.keys : [key, ...(view.keys ?? [])];
    const callee = key === undefined ? call.parent : call.parent?.parent;
    return [
      callee ? this.#seenFromHere(callee, { ...deeper(view, 0.1), keys }) : call.name,
      this.#arguments(call, { ...deeper(view, 1), keys: view.keys, isListed: LISTS_FOLDER.test(call.name) }),
      ...(call.decorates
        ? [
            this.#value(call.decorates, {
              ...view,
              isStrict: view.isStrict === true || isSafeguard(call.name),
            }),
          ]
        : []),
    ];
  }

  #opaque(value: Opaque, view: View): Term {
    const { name, path, parent, operands, parameterOf } = value;
    const inner = {
      ...deeper(view, 0.25),
      keys: [name, ...(view.keys ?? [])],
      isListed: view.isListed ?? LISTS_FOLDER.test(name),
    };
    const parts = operands?.map((operand) => this.#value(operand, inner));
    if (parts && !parent?.path) return [name, ...parts];
    // A package often moves what it exports from one of its modules to another.
    if (path !== "" && !path.includes("()"))
      return [/^(?:@[^/]*\/)?[^./]*/.exec(path)?.[0] ?? "", name, ...(parts ?? [])];
    if (parent) {
      const owner = this.#seenFromHere(parent, inner);
      return isInput(owner) && !parts ? { input: name, position: -1 } : [owner, name, ...(parts ?? [])];
    }
    return parameterOf
      ? { input: name, position: parameterOf.code().parameters.findIndex((one) => one === value.span) }
      : name;
  }

  #function(code: Closure | Class, view: View): Term {
    const name = (code.node.name ?? code.variable)?.name;
    const isStrict = view.isStrict === true || code.source.mentionsTools(code.span);
    // A function that is written in an option has no name of its own.
    const isNamed = name !== undefined && !(name === view.key && code.variable?.name === name);
    if (isNamed && isStrict && view.depth < 1) return { name, body: digestOf(code.node) };
    const { digest, uses } = outlineOf(code.node);
    // One that takes nothing from outside is its body alone, and so may gain or lose a name.
    if (!isStrict && (isNamed || uses.length === 0))
      return { name: isNamed ? name : digest, body: digestOf(code.node) };
    const inner = deeper(view, Math.max(1, view.depth - 2.5));
    return [digest, ...uses.map((path) => this.#use(code, path, inner))];
  }

  #use(code: Closure | Class, path: readonly string[], view: View): Term {
    const value = used(code, path);
    return value === NOTHING ? path : this.#value(value, view);
  }
}
