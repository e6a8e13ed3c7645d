/** Follows the body of one function over abstract values. It takes every branch that is not surely ruled out. */
import type { AssignNode, GroupNode, MemberNode, Node, RecordNode } from "../ir.js";
import { nameAt } from "../options/names.js";
import { type Abstract, type Arguments, type Callable, constant, foreign, listOf } from "./atoms.js";
import { isUnset, MISSING, NEVER, objectOf, present, UNKNOWN } from "./atoms.js";
import { callAt, callValue } from "./calls.js";
import { eitherOf, withChecks } from "./checks.js";
import { stored } from "./decide.js";
import { Facts } from "./facts.js";
import { evaluateBranch, evaluateLoop } from "./flow.js";
import { type Dispatch, type Frame, type Interpreter, originOf, type Program } from "./frame.js";
import { ANY_ITEM, chained, indexOf, memberOf, spread, withMember } from "./members.js";
import { spend } from "./meter.js";
import { evaluateOperation } from "./operators.js";
import { type Journal, Scope } from "./scope.js";
import type { Summary } from "./summaries.js";
import { joinedAt } from "./text.js";
import { each, union } from "./union.js";
import { widened } from "./widening.js";

const interpreter: Interpreter = { evaluate, bind, update };

/** Python's `self` is another name for `this`, and must see the same changes. */
const variableName = ({ source }: Frame, name: string) =>
  source.isPython && (name === "self" || name === "cls") ? "this" : name;

export function follow(
  program: Program,
  callee: Callable,
  given: Arguments,
  journal: Journal,
  dispatch?: Dispatch,
): Summary {
  const { node, source, name, outer, self } = callee;
  const scope = new Scope(outer, "function");
  const ending = { hasJumped: false, hasThrown: false, isDead: false, checked: NEVER };
  const frame: Frame = {
    program,
    source,
    name,
    scope,
    journal,
    facts: new Facts(),
    returned: [],
    checkedOnReturn: [],
    checkedHere: NEVER,
    assigned: new Map(),
    ending,
    dispatch,
  };
  for (const decorator of node.decorators ?? []) followWrapper(frame, decorator, callee, given);
  if (self?.length) scope.declare("this", self);
  const { parameters, otherKeywords, body } = node.code();
  for (const [index, parameter] of parameters.entries()) {
    if (parameter.op === "spread")
      bind(frame, parameter.value, listOf(given.args.slice(index), given.rest), "parameter");
    else bind(frame, parameter, given.args[index] ?? laterArgument(given, parameter), "parameter");
  }
  if (otherKeywords) bind(frame, otherKeywords, given.keywords ?? [objectOf(node)], "parameter");
  const received = new Map(scope.own);
  evaluateAll(frame, body);

  const changed = new Map<number | "this", Abstract>();
  for (const [key, target] of [["this", "this"] as const, ...parameters.map(nameOfParameter).entries()]) {
    const variable = received.get(target);
    if (variable?.isChanged) changed.set(key, widened(variable.value));
  }
  const result = widened(union(ending.hasJumped ? frame.returned : [...frame.returned, constant(null)]));
  return {
    result,
    facts: frame.facts.all,
    changed,
    assigned: frame.assigned,
    checked: union([...frame.checkedOnReturn, ending.checked]),
  };
}

/** What one of the repository's decorators does around a function. The function itself is followed apart. */
function followWrapper(frame: Frame, decorator: Node, { self, source }: Callable, given: Arguments): void {
  const functionsIn = (value: Abstract) => value.filter(({ kind }) => kind === "function");
  // What happens when it is applied is not the tool's doing.
  const before = { ...frame, facts: new Facts() };
  if (functionsIn(evaluate(before, decorator.op === "call" ? decorator.callee : decorator)).length === 0)
    return;
  const wrappers = callValue(
    before,
    functionsIn(evaluate(before, decorator)),
    { args: [[foreign("global", "decorated")]] },
    decorator,
  );
  const args = source.isPython && self?.length ? [self, ...given.args] : given.args;
  callValue(frame, functionsIn(wrappers), { ...given, args }, decorator);
}

export const nameOfParameter = (node: Node): string =>
  node.op === "either" && node.parts[0]
    ? nameOfParameter(node.parts[0])
    : node.op === "name"
      ? node.name
      : "";

function laterArgument({ rest, keywords }: Arguments, parameter: Node): Abstract {
  return union([rest ?? NEVER, keywords ? memberOf(keywords, nameOfParameter(parameter)) : MISSING]);
}

function evaluateAll(frame: Frame, nodes: readonly Node[]): Abstract {
  let last = constant(null);
  for (const node of nodes) if (!frame.ending.isDead) last = evaluate(frame, node);
  return last;
}

function evaluate(frame: Frame, node: Node): Abstract {
  spend();
  switch (node.op) {
    case "literal":
      return constant(node.value, "written");
    case "name":
      return (
        frame.scope.read(variableName(frame, node.name)) ??
        (/^(?:this|self)$/.test(node.name) ? UNKNOWN : [foreign("global", node.name)])
      );
    case "member":
      return evaluateMember(frame, node);
    case "call":
      return callAt(interpreter, frame, node);
    case "record":
      return evaluateRecord(frame, node);
    case "list":
      return chained(
        node.parts.map((part) =>
          part.op === "spread" ? evaluate(frame, part.value) : listOf([evaluate(frame, part)]),
        ),
      );
    case "concat":
      return evaluateConcat(frame, node);
    case "either": {
      if (node.parts.length === 0) return MISSING;
      const values = node.parts.map((part) => evaluate(frame, part));
      return eitherOf(values.map((value, index) => (index < values.length - 1 ? present(value) : value)));
    }
    case "block":
      return evaluateAll({ ...frame, scope: new Scope(frame.scope, "block") }, node.parts);
    case "sequence":
      return evaluateAll(frame, node.parts);
    case "unknown":
      return evaluateOperation(interpreter, frame, node);
    case "branch":
      return evaluateBranch(interpreter, frame, node);
    case "loop":
      return evaluateLoop(interpreter, frame, node);
    case "function":
      return [
        {
          kind: "function",
          node,
          name: node.name?.name ?? frame.name,
          source: frame.source,
          outer: frame.scope,
          isLocal: true,
        },
      ];
    case "decorate":
      return evaluate(frame, node.target);
    case "assign": {
      const value = evaluate(frame, node.value);
      bind(frame, node.target, stored(value), node.scope);
      return value;
    }
    case "import":
      return frame.program.load(node, frame.source);
    case "return":
      frame.returned.push(withChecks(evaluate(frame, node.value), frame.checkedHere));
      frame.checkedOnReturn.push(frame.ending.checked);
      frame.ending.hasJumped = true;
      return NEVER;
    case "yield": {
      // A context manager gives what it yields, and a generator gives all of it.
      const value = evaluate(frame, node.value);
      frame.returned.push(value, listOf([], value));
      return UNKNOWN;
    }
    case "spread":
      return evaluate(frame, node.value);
    default:
      return UNKNOWN;
  }
}

function evaluateMember(frame: Frame, node: MemberNode): Abstract {
  const object = evaluate(frame, node.object);
  if (node.key.op !== "literal") return indexOf(object, evaluate(frame, node.key));
  return readMember(frame, object, String(node.key.value), node);
}

function readMember(frame: Frame, object: Abstract, name: string, node: Node): Abstract {
  return each(object, (atom) => {
    const isOpaque = atom.kind === "unknown" || atom.kind === "foreign";
    const member = (isOpaque && frame.dispatch?.partOfCall(name)) || memberOf([atom], name);
    if (atom.kind !== "object" || !atom.instanceOf) return member;
    if (member === UNKNOWN || isUnset(member))
      return union([member, frame.program.assignedToField(atom.instanceOf, name)]);
    return each(member, (one) =>
      one.kind === "function" && one.node.role === "getter"
        ? callValue(frame, [one], { args: [] }, node)
        : [one],
    );
  });
}

function evaluateRecord(frame: Frame, node: RecordNode): Abstract {
  const parts: Abstract[] = [];
  let fields: Map<string, Abstract> | undefined;
  for (const { key, value } of node.entries) {
    const [name, other] = key ? evaluate(frame, key) : NEVER;
    const member = evaluate(frame, value);
    if (name?.kind === "constant" && !other) {
      if (!fields) parts.push([objectOf(node, { fields: (fields = new Map()) })]);
      fields.set(String(name.value), member);
    } else {
      parts.push(key ? [objectOf(node, { others: member })] : member);
      fields = undefined;
    }
  }
  return parts.length === 1 && fields ? (parts[0] ?? NEVER) : spread(node, parts);
}

function evaluateConcat(frame: Frame, node: GroupNode): Abstract {
  const parts = node.parts.map((part) => evaluate(frame, part));
  const has = (kind: string) => parts.some((part) => part.some((atom) => atom.kind === kind));
  // A template has a literal part. Otherwise Python's `+` and `|` join lists and dicts too.
  if (
    frame.source.isPython &&
    parts.length === 2 &&
    !has("text") &&
    !node.parts.some(({ op }) => op === "literal")
  ) {
    if (has("list")) return chained(parts);
    if (parts.every((part) => part.some(({ kind }) => kind === "object"))) return spread(node, parts);
  }
  return joinedAt(originOf(frame, node), parts);
}

function bind(frame: Frame, target: Node, value: Abstract, kind: AssignNode["scope"] | "parameter"): void {
  switch (target.op) {
    case "name":
      assign(frame, variableName(frame, target.name), value, kind);
      return;
    case "member":
      update(frame, target, value);
      return;
    case "either": {
      const [inner, fallback] = target.parts;
      if (!inner || !fallback) return;
      // An input may be left out, and then a default gives its type's own value, such as a base URL.
      const isGiven = value.length > 0 && value.every((atom) => atom.kind !== "input" && !isUnset([atom]));
      bind(frame, inner, isGiven ? value : union([present(value), evaluate(frame, fallback)]), kind);
      return;
    }
    case "list":
      for (const [index, part] of target.parts.entries()) {
        if (part.op === "spread") bind(frame, part.value, listOf([], memberOf(value, ANY_ITEM)), kind);
        else bind(frame, part, memberOf(value, String(index)), kind);
      }
      return;
    case "record":
      for (const { key, value: inner } of target.entries)
        bind(
          frame,
          inner,
          key?.op === "literal" ? readMember(frame, value, String(key.value), key) : value,
          kind,
        );
  }
}

function assign(frame: Frame, name: string, value: Abstract, kind: AssignNode["scope"] | "parameter"): void {
  const { scope, journal, assigned } = frame;
  // Python's `self = this` would cut `self` off from the object.
  if (name === "this") return;
  if (kind === "block" || kind === "parameter") return void scope.declare(name, value);
  const known = scope.find(name, kind === "function");
  if (kind === "outer" && (!known || assigned.has(name)))
    assigned.set(name, union([assigned.get(name) ?? NEVER, value]));
  journal.write(known ?? scope.home.declare(name, (kind === "outer" && scope.read(name)) || NEVER), value);
}

function update(frame: Frame, node: Node, value: Abstract): void {
  if (node.op === "member") {
    // Only a path of names is followed back, since reading it again has no effect.
    if (node.object.op !== "name" && node.object.op !== "member") return;
    const [key, other] = evaluate(frame, node.key);
    const name = key?.kind === "constant" && !other ? String(key.value) : undefined;
    update(frame, node.object, withMember(evaluate(frame, node.object), name, value, node));
  } else if (node.op === "name") {
    const name = variableName(frame, nameAt(node));
    const variable = frame.scope.find(name) ?? frame.scope.home.declare(name, evaluate(frame, node));
    variable.isChanged = true;
    frame.journal.write(variable, value);
  }
}
