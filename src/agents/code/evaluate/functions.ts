/** Makes functions and classes that can be run. */
import type { ClassNode, FunctionCode, FunctionNode, Node } from "../ir.js";
import { LIMITS } from "./budget.js";
import { callExternal, callValue, inputsOf, madeFrom } from "./calls.js";
import { classMember, lineageOf, option, externalBasesOf, setField } from "./members.js";
import { DECLARES } from "./progress.js";
import { type Frame, innerScope, lookup, type Scope } from "./run.js";
import {
  along,
  running,
  atHand,
  defer,
  dictAt,
  isExternal,
  listOf,
  NOTHING,
  opaque,
  optionsOf,
  spreadOf,
  union,
} from "./values.js";
import type { Arguments, Class, Closure, Dict, Site, Value } from "./values.js";

/** The evaluator, which imports this file. */
export interface Interpreter {
  evaluate(frame: Frame, node: Node): Value;
  declare(frame: Frame, target: Node, value: Value): void;
}

export const nameOf = (parameter: Node): string | undefined =>
  parameter.op === "name"
    ? parameter.name
    : parameter.op === "either" && parameter.parts[0]
      ? nameOf(parameter.parts[0])
      : undefined;

function bindParameters(
  interpreter: Interpreter,
  frame: Frame,
  code: FunctionCode,
  { args, keywords }: Arguments,
  site: Site,
) {
  const names = code.parameters.map(nameOf);
  code.parameters.forEach((parameter, index) => {
    const name = names[index];
    const value =
      parameter.op === "spread"
        ? listOf(args.slice(index))
        : (args[index] ?? (name ? option(keywords, name) : NOTHING));
    interpreter.declare(frame, parameter.op === "spread" ? parameter.value : parameter, value);
  });
  if (!code.otherKeywords) return;
  const rest = dictAt(site);
  for (const [name, { value, key }] of keywords?.fields ?? [])
    if (!names.includes(name)) setField(rest, name, value, key);
  rest.spreads.push(...(keywords?.spreads ?? []));
  interpreter.declare(frame, code.otherKeywords, rest);
}

function assumeParameters(interpreter: Interpreter, frame: Frame, node: FunctionNode) {
  const { source } = frame;
  const { parameters, otherKeywords, annotations } = node.code();
  const text = annotations ? source.text.slice(node.start, node.end) : "";
  for (const [index, parameter] of (otherKeywords ? [...parameters, otherKeywords] : parameters).entries()) {
    const name = nameOf(parameter);
    const unknown = { ...opaque({ source, span: parameter, within: frame.within }, name), parameterOf: node };
    // In `def add(kit: Kit)`, only the type says what the decorator `@kit.action` is.
    const hint = name !== undefined && text.includes(`@${name}.`) ? annotations?.()[index] : undefined;
    const type = hint && optionsOf(interpreter.evaluate(frame, hint)).find((known) => known.kind === "class");
    const value = type?.instantiate(undefined, type) ?? unknown;
    interpreter.declare(frame, parameter.op === "spread" ? parameter.value : parameter, value);
  }
}

export function makeFunction(
  interpreter: Interpreter,
  outer: Frame,
  node: FunctionNode,
  site: Site,
): Closure {
  const { run, source } = outer;
  // A method does not see the other members of its class as variables.
  const parent = (outer.scope.kind === "class" && outer.scope.parent) || outer.scope;
  const mentionsTools = source.mentionsTools(node);
  const isConstructor = /^(__init__|constructor)$/.test(node.name?.name ?? "");
  const within = isConstructor ? outer.within : (node.name ?? site.variable ?? outer.within);
  const name = isConstructor ? outer.within?.name : (node.name ?? site.variable)?.name;
  /** What it gave when run with no caller, for each `this`. */
  const assumed = new Map<Value | undefined, Value>();

  function execute(given: Arguments | undefined, self: Value | undefined): Value {
    if (running.callers.includes(node)) return NOTHING;
    const scope = innerScope(parent, "function");
    const isForwarding = mentionsTools && node.code().parameters.some((item) => nameOf(item) === "tools");
    const frame: Frame = {
      run,
      source,
      scope,
      within,
      isForwarding,
      mentionsTools,
      entry: running.path,
      returned: [],
      yielded: [],
    };
    if (self && node.role !== "arrow") setField(scope.variables, "this", self, site);
    function body() {
      if (given) bindParameters(interpreter, frame, node.code(), given, site);
      else assumeParameters(interpreter, frame, node);
      for (const statement of node.code().body) interpreter.evaluate(frame, statement);
    }
    run.depth++;
    try {
      along(frame.entry, body, [...running.callers, node]);
    } finally {
      run.depth--;
    }
    // Only now, so that a function that was cut short is still run on its own.
    if (given) run.called.add(node);
    // A Python context manager gives what it yields, and a generator gives all of it.
    const yielded = frame.yielded.length > 0 ? [listOf(frame.yielded.map(spreadOf))] : [];
    return union([...frame.returned, ...yielded]);
  }

  function invoke(given: Arguments | undefined, self: Value | undefined, call: Site): Value {
    if (!given) {
      if (!assumed.has(self))
        assumed.set(
          self,
          run.progress.track(node, node, name, () => execute(given, self)),
        );
      return assumed.get(self) ?? NOTHING;
    }
    const isAboutTools = call.source.mentionsTools(call.span);
    const now = () => run.progress.track(node, call.span, name, () => execute(given, self));
    // What a constructor sets is read from the instance, so nothing would ever ask for its value.
    if (isConstructor) return now();
    const inputs = () => [...inputsOf(given), ...madeFrom(self)];
    if (!(source.isSearched || mentionsTools || isAboutTools))
      return run.postpone(call, inputs(), defer(now));
    if (run.depth >= LIMITS.callDepth) return run.interrupt(call, [closure, ...inputs()], defer(now));
    return (
      run.progress.unlessRepeated(
        closure,
        call.span,
        [self, given.keywords, ...given.args],
        run.assumedIn,
        now,
      ) ?? defer(() => execute(given, self))
    );
  }

  const closure: Closure = {
    kind: "function",
    ...site,
    node,
    renamed: [],
    lookup: (name) => lookup(parent, name),
    evaluate: (expression) => interpreter.evaluate(outer, expression),
    invoke,
  };
  if (outer.scope.kind !== "class") run.meet(closure);
  return closure;
}

/** `super.name(...)`. A package's constructor is noted as a call, and its options become the instance's. */
export function callSuper(frame: Frame, name: string, given: Arguments, site: Site): Value {
  const self = lookup(frame.scope, "this") ?? NOTHING;
  const results = optionsOf(lookup(frame.scope, "super") ?? NOTHING).map((base) => {
    const method = base.kind === "class" ? classMember(base, name) : undefined;
    if (method) return callValue(frame, method, given, site, self);
    const instances = atHand(self).filter((instance) => instance.kind === "dict");
    if (name === "constructor") {
      for (const instance of instances) constructByDefault(frame, instance, given, site);
      return NOTHING;
    }
    const inherited = instances.flatMap(({ spreads }) => spreads).find(isExternal);
    return callExternal(frame, opaque(site, name, inherited), given, site);
  });
  return union(results);
}

/** With no constructor, a dataclass or a Pydantic model takes its fields as arguments. */
function constructByDefault(frame: Frame, instance: Dict, given: Arguments, site: Site): void {
  if (!instance.instanceOf) return;
  for (const base of externalBasesOf(instance.instanceOf)) {
    const result = callExternal(frame, base, given, site);
    if (result.kind === "call") result.subclass = instance.instanceOf;
    instance.spreads.push(result);
  }
  if (!site.source.isPython) return;
  const declared = lineageOf(instance.instanceOf)
    .toReversed()
    .flatMap(({ members }) => [...members.fields]);
  const names = declared.filter(([, field]) => field.value.kind !== "function").map(([name]) => name);
  given.args.forEach((argument, index) => setField(instance, names[index] ?? "", argument, site));
  for (const [name, { value, key }] of given.keywords?.fields ?? []) setField(instance, name, value, key);
}

export function makeClass(interpreter: Interpreter, outer: Frame, node: ClassNode, site: Site): Class {
  const { run } = outer;
  const bases = node.bases.map((base) => interpreter.evaluate(outer, base));
  for (const base of bases.flatMap(atHand)) if (base.kind === "class") run.called.add(base.node);
  const around = innerScope(outer.scope, "block");
  setField(around.variables, "super", union(bases), site);
  const scope: Scope = innerScope(around, "class");
  const frame = { ...outer, scope, within: node.name ?? outer.within };
  for (const statement of node.body) interpreter.evaluate(frame, statement);
  if (node.initializer)
    setField(scope.variables, "#fields", makeFunction(interpreter, frame, node.initializer, site), site);
  let first: Dict | undefined;

  function instantiate(given: Arguments | undefined, call: Site): Dict {
    const earlier = first;
    try {
      return construct(given, call);
    } catch (error) {
      // An instance that was cut short cannot stand for its class.
      first = earlier;
      throw error;
    }
  }

  function construct(given: Arguments | undefined, call: Site): Dict {
    if (first && !given) return first;
    if (given) run.called.add(node);
    const instance = dictAt(call, made);
    instance.given = given;
    first ??= instance;
    // A subclass's field replaces the one above it.
    for (const { members } of lineageOf(made).toReversed()) {
      const initializer = members.fields.get("#fields")?.value;
      if (initializer?.kind !== "function") continue;
      const inherited = new Map(instance.fields);
      instance.fields.clear();
      initializer.invoke(undefined, instance, call);
      for (const [name, field] of inherited) if (!instance.fields.has(name)) instance.fields.set(name, field);
    }
    const constructors = atHand(classMember(made, "constructor") ?? NOTHING).filter(
      (item) => item.kind === "function",
    );
    for (const constructor of constructors) constructor.invoke(given, instance, call);
    if (constructors.length === 0) constructByDefault(outer, instance, given ?? { args: [] }, call);
    // A tool's constructor need not call the framework's.
    if (externalBasesOf(made).some(({ name }) => DECLARES.test(name)))
      run.progress.track(node, call.span, node.name?.name, () => run.progress.note(node, [instance], true));
    run.sight(instance);
    return instance;
  }

  const evaluate = (expression: Node) => interpreter.evaluate(frame, expression);
  const made: Class = {
    kind: "class",
    ...site,
    node,
    bases,
    members: scope.variables,
    lookup: (name) => lookup(outer.scope, name),
    evaluate,
    instantiate,
  };
  run.meet(made);
  return made;
}
