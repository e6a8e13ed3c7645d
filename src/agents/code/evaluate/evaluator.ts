/**
 * Walks lowered code as if running it, but takes every branch, and stops at the edge of the repository:
 * a call into a package is only noted. It knows no framework.
 */
import type { AssignNode, BranchNode, CallNode, GroupNode, NameNode, Node, RecordNode } from "../ir.js";
import { NULL } from "../ir.js";
import { each, since, when } from "./branches.js";
import { BRIEF, PATIENT, spend } from "./budget.js";
import { concatenate, MUTATING } from "./builtins.js";
import { callMember, callValue, decorate, inputsOf, madeFrom } from "./calls.js";
import { mayBeTool } from "./progress.js";
import { callSuper, type Interpreter, makeClass, makeFunction } from "./functions.js";
import { evaluateLoop } from "./loops.js";
import { assignField, elementsOf, indexOf, memberOf, removeMember, setField, setMember } from "./members.js";
import { anyOf, beyond, not, testAt, TRUE } from "./predicates.js";
import { type Frame, inBlock, lookup, scopeOf } from "./run.js";
import {
  along,
  atHand,
  derived,
  dictAt,
  isExternal,
  listOf,
  NOTHING,
  opaque,
  optionsOf,
  running,
  spreadOf,
  union,
} from "./values.js";
import type { Arguments, Call, Dict, List, Site, Value } from "./values.js";

const interpreter: Interpreter = {
  evaluate,
  declare: (frame, target, value) => bind(frame, target, value, "block"),
};

const siteOf = ({ source, within, isForwarding }: Frame, span: Node, variable?: NameNode): Site => ({
  source,
  span,
  variable,
  within,
  isForwarding,
});

/** `variable` is the name that the value is about to be given. */
export function evaluate(frame: Frame, node: Node, variable?: NameNode): Value {
  spend();
  if (node.op === "literal")
    return { kind: "literal", source: frame.source, span: node, within: frame.within, value: node.value };
  const site = siteOf(frame, node, variable);
  switch (node.op) {
    case "name": {
      const value = lookup(frame.scope, node.name) ?? opaque(site, node.name);
      // An open place is shown where a package's name is used, and not where it is imported.
      return value.kind === "opaque" && value.path ? { ...value, source: site.source, span: node } : value;
    }
    case "member": {
      const object = evaluate(frame, node.object);
      if (node.key.op === "literal") return memberOf(object, String(node.key.value), site);
      return indexOf(object, evaluate(frame, node.key), site);
    }
    case "call":
      return evaluateCall(frame, node, site);
    case "record":
      return evaluateRecord(frame, node, site, true);
    case "list":
      return listOf(node.parts.map((part) => itemOf(frame, part, variable)));
    case "concat":
      return concatenate(
        node.parts.map((part) => evaluate(frame, part)),
        site,
      );
    case "either":
      return union(node.parts.map((part) => evaluate(frame, part, variable)));
    case "block":
    case "sequence": {
      const inner = node.op === "block" ? inBlock(frame) : frame;
      let last: Value = NOTHING;
      for (const part of node.parts) last = evaluate(inner, part, variable);
      return last;
    }
    case "unknown":
      return evaluateOperation(frame, node, site);
    case "branch":
      return evaluateBranch(frame, node, variable);
    case "function":
      return makeFunction(interpreter, frame, node, site);
    case "class":
      return makeClass(interpreter, frame, node, site);
    case "decorate": {
      const decorator = evaluate(frame, node.decorator);
      const target = evaluate(frame, node.target, variable);
      return decorate(frame, decorator, target, site, () => asWritten(frame, node.decorator, site));
    }
    case "assign": {
      const holder = holderOf(node.target);
      const value = evaluate(frame, node.value, holder);
      if (node.value.op === "call")
        for (const made of optionsOf(value, () => false))
          if (made.kind === "call" && made.span !== node.value) made.heldBy ??= holder;
      bind(frame, node.target, value, node.scope);
      return value;
    }
    case "loop":
      return evaluateLoop(interpreter, frame, node, site);
    case "import":
      return frame.run.host.load(node, frame.source);
    case "export-all": {
      const exports = frame.source.isPython ? frame.scope.variables : lookup(frame.scope, "exports");
      if (exports?.kind === "dict") exports.spreads.unshift(evaluate(frame, node.value));
      return NOTHING;
    }
    case "return":
      frame.returned.push(when(since(frame.entry), evaluate(frame, node.value)));
      return NOTHING;
    case "yield":
      frame.yielded.push(when(since(frame.entry), listOf([itemOf(frame, node.value)])));
      return NOTHING;
    case "spread":
      return evaluate(frame, node.value);
  }
}

function evaluateOperation(frame: Frame, { operator = "", parts }: GroupNode, site: Site): Value {
  const [target] = parts;
  if (operator !== "delete" || target?.op !== "member")
    return derived(
      site,
      operator,
      parts.map((part) => evaluate(frame, part, site.variable)),
    );
  const [object, key] = [evaluate(frame, target.object), evaluate(frame, target.key)];
  removeMember(frame.mentionsTools ? object : union(atHand(object)), key, site);
  return NOTHING;
}

/** Whether the code after a block is skipped once the block has run. A `throw` gives no tools at all, and so is no exit. */
function isExit(node: Node | undefined): boolean {
  if (node?.op === "sequence" || node?.op === "block") return isExit(node.parts.at(-1));
  return node?.op === "return" || (node?.op === "unknown" && node.operator === "continue");
}

function evaluateBranch(frame: Frame, node: BranchNode, variable?: NameNode): Value {
  const sides = [node.consequent, node.alternate];
  const [exitsIfTrue, exitsIfFalse] = sides.map(isExit);
  const hasExit = exitsIfTrue !== exitsIfFalse;
  const test = testAt(siteOf(frame, node.test), evaluate(frame, node.test), hasExit ? "exit" : "branch");
  const before = running.path;
  const outcomes = [test, not(test)];
  const rest = [...before, ...outcomes.filter((_, index) => hasExit && !isExit(sides[index]))];
  const values = outcomes.map((outcome, index) =>
    along([...before, outcome], () => {
      const side = sides[index] ?? NULL;
      const value = evaluate(frame, side, variable);
      // An exit further in is a condition of all that follows, too.
      const inner = beyond([...before, outcome], running.path);
      if (inner !== TRUE && !isExit(side)) rest.push(anyOf([not(outcome), inner]));
      return when(outcome, value);
    }),
  );
  if (rest.length > before.length) running.path = rest;
  return union(values);
}

function itemOf(frame: Frame, node: Node, variable?: NameNode): List["items"][number] {
  // What a list holds does not go by the list's name.
  return node.op === "spread" ? spreadOf(evaluate(frame, node.value, variable)) : evaluate(frame, node);
}

function holderOf(target: Node): NameNode | undefined {
  if (target.op === "name") return target;
  const key = target.op === "member" ? target.key : target;
  if (key.op !== "literal" || key.value === "default" || key.value === "exports") return undefined;
  return { op: "name", start: key.start, end: key.end, name: String(key.value) };
}

function evaluateRecord(frame: Frame, node: RecordNode, site: Site, isObject: boolean): Dict {
  const dict = dictAt(site);
  for (const { key, value } of node.entries) {
    if (!key) dict.spreads.push(evaluate(frame, value));
    else if (key.op !== "literal") setMember(dict, evaluate(frame, key), evaluate(frame, value));
    else setField(dict, String(key.value), evaluate(frame, value, holderOf(key)), siteOf(frame, key));
  }
  if (isObject && dict.fields.has("description") && dict.fields.size > 1)
    frame.run.progress.note(node, [dict], dict.fields.has("name"));
  if (isObject && dict.fields.size + dict.spreads.length > 0) frame.run.sight(dict);
  return dict;
}

function argumentsOf(frame: Frame, node: CallNode, site: Site): Arguments {
  const args: Value[] = [];
  for (const argument of node.args) {
    // In `const peek = withAuth(tool({}))`, the tool goes by the variable.
    const value = evaluate(frame, argument, argument.op === "function" ? undefined : site.variable);
    if (argument.op !== "spread") args.push(value);
    else for (const element of elementsOf(value, site)) args.push(element);
  }
  return { args, keywords: node.keywords && evaluateRecord(frame, node.keywords, site, false) };
}

const attempt = ({ run }: Frame, site: Site, inputs: readonly Value[], call: () => Value) =>
  run.attempt(site.source.mentionsTools(site.span) ? PATIENT : BRIEF, site, inputs, call);

function evaluateCall(frame: Frame, node: CallNode, site: Site): Value {
  const { callee } = node;
  if (callee.op !== "member" || callee.key.op !== "literal") {
    const value = evaluate(frame, callee);
    const given = argumentsOf(frame, node, site);
    return attempt(frame, site, [value, ...inputsOf(given)], () => callValue(frame, value, given, site));
  }
  const name = String(callee.key.value);
  if (callee.object.op === "name" && callee.object.name === "super") {
    return callSuper(frame, name, argumentsOf(frame, node, site), site);
  }
  const object = evaluate(frame, callee.object, site.variable);
  const given = argumentsOf(frame, node, site);
  const call = () => callMember(frame, object, name, given, site);
  // Nothing would ask for the value of `list.push(item)`.
  if (object.kind === "list" && MUTATING.test(name)) return call();
  return attempt(frame, site, [...inputsOf(given), ...madeFrom(object)], call);
}

/** A decorator as if it came from a package. */
function asWritten(frame: Frame, decorator: Node, site: Site): Call {
  const name = holderOf(decorator.op === "call" ? decorator.callee : decorator)?.name ?? "";
  const given = decorator.op === "call" ? argumentsOf(frame, decorator, site) : { args: [] };
  return { kind: "call", ...site, name, path: "", ...given, madeOn: running.path };
}

function bind(frame: Frame, target: Node, value: Value, kind: AssignNode["scope"]): void {
  const site = siteOf(frame, target);
  switch (target.op) {
    case "name": {
      const existing = kind === "block" ? undefined : scopeOf(frame.scope, target.name, kind === "function");
      assignField((existing ?? frame.scope).variables, target.name, value, site);
      return;
    }
    case "member": {
      const isComputed = target.key.op !== "literal";
      if (isComputed && frame.mentionsTools && value.kind !== "opaque")
        frame.run.progress.note(target, [value], frame.source.mentionsTools(target) && mayBeTool(value));
      const object = evaluate(frame, target.object);
      const key = evaluate(frame, target.key);
      attempt(frame, site, [key, value], () => {
        setMember(frame.mentionsTools ? object : union(atHand(object)), key, value);
        return NOTHING;
      });
      return;
    }
    case "either": {
      const [inner, fallback] = target.parts;
      const mayBeAbsent = value === NOTHING || (value.kind === "opaque" && value.parameterOf !== undefined);
      if (inner && fallback)
        bind(frame, inner, mayBeAbsent ? union([value, evaluate(frame, fallback)]) : value, kind);
      return;
    }
    case "list":
      target.parts.forEach((part, index) => {
        // `tools, stack = await connect()` keeps its tie to the call.
        const item = each(value, (known) =>
          isExternal(known) ? opaque(site, "", known) : memberOf(known, String(index), site),
        );
        bind(frame, part.op === "spread" ? part.value : part, part.op === "spread" ? value : item, kind);
      });
      return;
    case "record":
      for (const { key, value: inner } of target.entries) {
        bind(frame, inner, key ? indexOf(value, evaluate(frame, key), siteOf(frame, key)) : value, kind);
      }
  }
}
