/** Finds what a call may be: one of the repository's functions, a method of some data, a sink, or something unknown. */
import { externalBasesOf, lineageOf } from "../evaluate/members.js";
import type { CallNode, Node } from "../ir.js";
import { nameAt } from "../options/names.js";
import {
  type Abstract,
  type Arguments,
  type Atom,
  type Callable,
  type Constructor,
  type Foreign,
  holdsBehaviour,
  holdsInput,
  inputsIn,
  isUnset,
  listOf,
  NEVER,
  objectOf,
  UNKNOWN,
} from "./atoms.js";
import { withChecks } from "./checks.js";
import { stored } from "./decide.js";
import { valuesIn } from "./facts.js";
import { type Frame, type Interpreter, originOf } from "./frame.js";
import { accessPathsOf, libraryCall, modelOf, PLAIN_WORD, resultOf, STATEMENT } from "./functions.js";
import { LOGS, methodsNamed, noteLooseSink } from "./guesses.js";
import { ANY_ITEM, chained, memberOf } from "./members.js";
import { bounded } from "./meter.js";
import { derivedFrom, METHODS, MUTATORS } from "./methods.js";
import { RUNS_SQL, sinksAt } from "./sinks.js";
import { add, note, type Site, stepAt } from "./site.js";
import { EVERY_LANGUAGE, parsed, quoted } from "./text.js";
import { each, union } from "./union.js";

/** A schema gives back the data that it is given. */
const PARSES = /^(?:(?:safe)?parse(?:Async)?|model_validate(?:_json)?|parse_obj)$/i;
/** These tags only lay a text out. Any other keeps its values apart from the text, as sql`…` does. */
const LAYOUT_TAG = /^(?:raw|dedent|outdent|stripIndents?|oneLine)$/;
const REMOVES = /^(?:delete|clear|remove|discard)$/;

export function callAt(interpreter: Interpreter, frame: Frame, node: CallNode): Abstract {
  const { callee } = node;
  const receiver = callee.op === "member" && callee.key.op === "literal" ? callee.object : undefined;
  const found = interpreter.evaluate(frame, receiver ?? callee);
  // Code that is not followed must have set what seems to be missing.
  const subject = callee.op !== "name" && isUnset(found) ? UNKNOWN : found;
  const given = argumentsOf(interpreter, frame, node);
  const isSuper = receiver?.op === "name" && receiver.name === "super";
  const changes = new Map<Node, Abstract[]>();
  const onChange = (which: number | "this", value: Abstract) => {
    const target = which !== "this" ? node.args[which] : isSuper ? { ...receiver, name: "this" } : receiver;
    if (target) changes.set(target, [...(changes.get(target) ?? []), value]);
  };
  const site = { frame, node, given, receiver, onChange };
  const name = nameAt(callee);
  const result = isSuper
    ? callSuper(site, subject, name)
    : each(subject, (atom) => (receiver ? callMethod(site, atom, name) : callAtom(site, atom)));
  for (const [target, values] of changes) {
    // Of several objects, the call may have changed only some.
    const others = target === receiver && values.length < subject.length ? subject : NEVER;
    interpreter.update(frame, target, union([...values, others]));
  }
  // An argument in the text was noted here, and is not to be reported again where the statement runs.
  if (name === "prepare" && result.every(({ kind }) => kind === "unknown" || kind === "foreign"))
    return [{ ...STATEMENT, settings: given.args[0]?.some(holdsInput) ? undefined : given.args[0] }];
  return isTagged(frame, node) ? union([result, ...given.args]) : result;
}

const isTagged = ({ source }: Frame, { args: [first], callee }: CallNode) =>
  first?.op === "concat" && !source.isPython && !source.text.slice(callee.end, first.start).includes("(");

function argumentsOf(interpreter: Interpreter, frame: Frame, node: CallNode): Arguments {
  const values = node.args.map((argument) => interpreter.evaluate(frame, argument));
  const keywords = node.keywords && interpreter.evaluate(frame, node.keywords);
  if (isTagged(frame, node) && !LAYOUT_TAG.test(nameAt(node.callee)))
    return { args: values.map((value) => quoted(value, EVERY_LANGUAGE)) };
  // psycopg's `SQL(…).format(…)` quotes each value.
  if (
    node.callee.op === "member" &&
    nameAt(node.callee) === "format" &&
    nameAt(node.callee.object) === "SQL" &&
    node.callee.object.op === "call"
  )
    return {
      args: [],
      rest: quoted(union(values), ["sql"]),
      keywords: keywords && quoted(keywords, ["sql"]),
    };
  if (!node.args.some(({ op }) => op === "spread")) return { args: values, keywords };
  const [all] = chained(
    values.map((value, index) => (node.args[index]?.op === "spread" ? value : listOf([value]))),
  );
  return all?.kind === "list" ? { args: all.items, rest: all.rest, keywords } : { args: [], keywords };
}

/** Calls a callback or a getter. */
export const callValue = (frame: Frame, callee: Abstract, given: Arguments, node: Node): Abstract =>
  each(callee, (atom) =>
    atom.kind === "unknown" || atom.kind === "input" ? UNKNOWN : callAtom({ frame, node, given }, atom),
  );

const asLibraryCall = ({ frame, node, given }: Site) =>
  libraryCall(given, originOf(frame, node), (callee, args) => callValue(frame, callee, { args }, node));

function callAtom(site: Site, callee: Atom): Abstract {
  if (callee.kind === "function") return callFunction(site, callee);
  if (callee.kind === "class") return construct(site, callee);
  if (callee.kind === "foreign") return callForeign(site, callee);
  if (callee.kind === "object" && callee.instanceOf) return callMethod(site, callee, "__call__");
  if (callee.kind !== "unknown" && callee.kind !== "input") return NEVER;
  note(site, "unknown callee", [callee]);
  return union([UNKNOWN, runCallbacks(site, UNKNOWN)]);
}

function callFunction({ frame, node, given, onChange }: Site, callee: Callable): Abstract {
  const at = originOf(frame, node);
  const step = stepAt(at, `it is passed to ${callee.name || "a function"}`);
  const { result, facts, changed, checked } = frame.program.call(callee, given, step, frame.journal);
  const isInline = callee.name === frame.name && callee.source === frame.source;
  for (const fact of facts)
    add(frame, isInline ? fact : { ...fact, via: [stepAt(at, frame.name), ...fact.via] });
  frame.ending.checked = union([frame.ending.checked, checked]);
  for (const [which, value] of changed) onChange?.(which, value);
  return result;
}

function construct(site: Site, made: Constructor): Abstract {
  let self: Abstract = [objectOf(made.made, { instanceOf: made })];
  const onChange: Site["onChange"] = (which, value) =>
    which === "this" ? (self = value) : site.onChange?.(which, value);
  const run = (name: string, given: Arguments) => {
    for (const method of made.members.get(name) ?? NEVER)
      if (method.kind === "function") callFunction({ ...site, given, onChange }, { ...method, self });
  };
  run("#fields", { args: [] });
  if (made.members.get("constructor")) run("constructor", site.given);
  else self = withDeclaredFields(made, site.given);
  run("__post_init__", { args: [] });
  return self;
}

/** A dataclass or a Pydantic model takes its fields as arguments. The model checks their types too. */
function withDeclaredFields(made: Constructor, { args, keywords }: Arguments): Abstract {
  const declared = bounded(() => lineageOf(made.made).toReversed()).flatMap(({ members }) =>
    [...members.fields].flatMap(([name, { value }]) => (value.kind === "function" ? [] : name)),
  );
  const fields = declared.flatMap((name, index) => {
    const value = args[index] ?? memberOf(keywords ?? NEVER, name);
    return isUnset(value) ? [] : [[name, stored(value)] as const];
  });
  const self = [objectOf(made.made, { instanceOf: made, fields: new Map(fields) })];
  return bounded(() => externalBasesOf(made.made)).some(({ name }) => name === "BaseModel")
    ? parsed(self)
    : self;
}

function callSuper(site: Site, bases: Abstract, name: string): Abstract {
  const self = site.frame.scope.read("this") ?? UNKNOWN;
  return each(bases, (base) =>
    each((base.kind === "class" && base.members.get(name)) || NEVER, (method) =>
      method.kind === "function" ? callFunction(site, { ...method, self }) : UNKNOWN,
    ),
  );
}

function callMethod(site: Site, self: Atom, name: string): Abstract {
  const { given } = site;
  if (self.kind === "constant" && self.value === null) return NEVER;
  if (self.kind === "function") return callOnFunction(site, self, name);
  const member = memberOf([self], name);
  const own = self.kind === "object" || self.kind === "class" ? member.filter(isCallable) : NEVER;
  if (own.length > 0) return each(own, (method) => callAtom(site, method));
  if (self.kind === "foreign" && !/^(?:then|catch|finally|format)$/.test(name))
    return each(member, (method) => callAtom(site, method));
  if (PARSES.test(name) && self.kind !== "text") return parsedBy(name, given);

  const isPlain = self.kind !== "unknown" && self.kind !== "input";
  const guessed = isPlain ? [] : methodsNamed(site, name);
  if (guessed.length > 0)
    return union(guessed.map((method) => callFunction({ ...site, onChange: undefined }, method)));
  const isNoted = noteLooseSink(site, [self], name);
  const [mutator, method] = [MUTATORS.get(name), METHODS.get(name)];
  if (mutator && self.kind !== "unknown") site.onChange?.("this", mutator([self], asLibraryCall(site)));
  if (method) return method([self], asLibraryCall(site));
  const isHarmless = LOGS.test(name) || self.kind === "text" || (isPlain && REMOVES.test(name));
  if (!isNoted && !mutator && !isHarmless) note(site, "unknown callee", [self]);
  return union([
    isNoted || mutator ? UNKNOWN : derivedFrom(self.kind === "class" ? UNKNOWN : [self]),
    runCallbacks(site, UNKNOWN),
  ]);
}

const isCallable = ({ kind }: Atom) => kind === "function" || kind === "class" || kind === "foreign";

function parsedBy(name: string, { args: [data = UNKNOWN] }: Arguments, isPlain = false): Abstract {
  const value = withChecks(parsed(data), isPlain ? inputsIn(data) : NEVER);
  return name.startsWith("safe")
    ? [objectOf(PARSES, { fields: new Map([["data", value]]), others: UNKNOWN })]
    : value;
}

function callOnFunction(site: Site, callee: Callable, name: string): Abstract {
  const [self, ...args] = site.given.args;
  if (name === "bind") return [{ ...callee, self }];
  if (name === "call")
    return callFunction(
      { ...site, given: { ...site.given, args }, onChange: undefined },
      { ...callee, self },
    );
  if (name === "apply")
    return callFunction(
      { ...site, given: { args: [], rest: memberOf(args[0] ?? NEVER, ANY_ITEM) }, onChange: undefined },
      { ...callee, self },
    );
  // A decorator has made a tool of the function, and `search.invoke({ query })` runs it.
  if (/^a?(?:invoke|run)$/.test(name) && self)
    return callFunction({ ...site, given: { args: [], keywords: self }, onChange: undefined }, callee);
  return /^(?:fn|func|coroutine|__wrapped__)$/.test(name) ? callFunction(site, callee) : UNKNOWN;
}

function callForeign(site: Site, callee: Foreign): Abstract {
  if (callee.package === STATEMENT.package) {
    if (callee.settings) note({ ...site, given: { args: [callee.settings] } }, [RUNS_SQL], [callee]);
    return union([[STATEMENT], runCallbacks(site, UNKNOWN)]);
  }
  const sinks = accessPathsOf(callee)
    .map((path) => sinksAt(callee.package, path))
    .find(Boolean);
  if (sinks && !/^(?:headers|cookies|params)$/.test(callee.owner)) {
    note(site, sinks, [callee]);
    return union([sinks[0]?.givesDocument ? [resultOf(callee)] : UNKNOWN, runCallbacks(site, UNKNOWN)]);
  }
  const model = modelOf(callee);
  if (model) return model(asLibraryCall(site));
  if (PARSES.test(callee.name)) return parsedBy(callee.name, site.given, callee.settings === PLAIN_WORD);
  const isNoted = site.receiver !== undefined && noteLooseSink(site, [callee], callee.name);
  const result = isNoted || callee.package === "global" ? UNKNOWN : [resultOf(callee)];
  return union([result, runCallbacks(site, result)]);
}

/** Code that is not followed may call any function that it is given, with the arguments after it. */
function runCallbacks({ frame, node, given }: Site, otherwise: Abstract): Abstract {
  const { args, rest, keywords = NEVER } = given;
  if (!valuesIn(given).some((value) => value.some(holdsBehaviour))) return NEVER;
  const functionsIn = (value: Abstract) =>
    value.filter((atom) => atom.kind === "function" || (atom.kind === "foreign" && isSink(atom)));
  const results = args.map((argument, index) => {
    const later = args.slice(index + 1);
    const passed =
      later.length > 0 || rest || keywords.length > 0
        ? { args: later, rest, keywords: given.keywords }
        : { args: [], rest: otherwise };
    return callValue(frame, functionsIn(argument), passed, node);
  });
  // Thread(target=run, args=(path,))
  const [target, passed] = [memberOf(keywords, "target"), memberOf(keywords, "args")];
  const [list] = chained([passed]);
  if (list?.kind === "list")
    callValue(frame, functionsIn(target), { args: list.items, rest: list.rest }, node);
  return union(results);
}

const isSink = (callee: Foreign) =>
  callee.name !== "default" &&
  !callee.name.endsWith("()") &&
  accessPathsOf(callee).some((path) => sinksAt(callee.package, path));
