/**
 * Walks lowered code as if running it, but takes every branch, and stops at the edge of the repository:
 * a call into a package is only noted. It knows no framework.
 */
import type { AssignNode, CallNode, LoopNode, NameNode, Node, RecordNode } from "../ir.js";
import { BRIEF, PATIENT, spend, tentatively } from "./budget.js";
import { concatenate } from "./builtins.js";
import { callMember, callValue, decorate } from "./calls.js";
import { callSuper, type Interpreter, makeClass, makeFunction } from "./functions.js";
import { each, elementsOf, indexOf, memberOf, setField, setMember, turnsOver } from "./members.js";
import { type Frame, innerScope, lookup, scopeOf } from "./run.js";
import { atHand, defer, dictAt, isExternal, listOf, NOTHING, opaque, spreadOf, union } from "./values.js";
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
  if (node.op === "literal") return { kind: "literal", source: frame.source, span: node, value: node.value };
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
    case "sequence":
    case "unknown": {
      const inner = node.op === "block" ? { ...frame, scope: innerScope(frame.scope, "block") } : frame;
      let last: Value = NOTHING;
      for (const part of node.parts) last = evaluate(inner, part, variable);
      return node.op === "unknown" ? opaque(site) : last;
    }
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
      const value = evaluate(frame, node.value, holderOf(node.target));
      bind(frame, node.target, value, node.scope);
      return value;
    }
    case "loop": {
      const run = () => evaluateLoop(frame, node, site);
      return tentatively(PATIENT, run) ?? defer(run);
    }
    case "import":
      return frame.run.host.load(node, frame.source);
    case "export-all": {
      const exports = frame.source.isPython ? frame.scope.variables : lookup(frame.scope, "exports");
      if (exports?.kind === "dict") exports.spreads.unshift(evaluate(frame, node.value));
      return NOTHING;
    }
    case "return":
      frame.returned.push(evaluate(frame, node.value));
      return NOTHING;
    case "yield":
      frame.yielded.push(listOf([itemOf(frame, node.value)]));
      return NOTHING;
    case "spread":
      return evaluate(frame, node.value);
  }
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
    frame.run.progress.note(node, [dict]);
  if (isObject && dict.fields.size + dict.spreads.length > 0) frame.run.sight(dict);
  return dict;
}

function argumentsOf(frame: Frame, node: CallNode, site: Site): Arguments {
  const args = node.args.flatMap((argument) => {
    // In `const peek = withAuth(tool({}))`, the tool goes by the variable.
    const value = evaluate(frame, argument, argument.op === "function" ? undefined : site.variable);
    return argument.op === "spread" ? elementsOf(value, site) : [value];
  });
  return { args, keywords: node.keywords && evaluateRecord(frame, node.keywords, site, false) };
}

/** A call that goes on for long is put off until its value is wanted. What it calls is still run on its own. */
function attempt({ source, span }: Site, call: () => Value): Value {
  return tentatively(source.mentionsTools(span) ? PATIENT : BRIEF, call) ?? defer(call);
}

function evaluateCall(frame: Frame, node: CallNode, site: Site): Value {
  const { callee } = node;
  if (callee.op !== "member" || callee.key.op !== "literal") {
    const value = evaluate(frame, callee);
    const given = argumentsOf(frame, node, site);
    return attempt(site, () => callValue(frame, value, given, site));
  }
  const name = String(callee.key.value);
  if (callee.object.op === "name" && callee.object.name === "super") {
    return callSuper(frame, name, argumentsOf(frame, node, site), site);
  }
  const object = evaluate(frame, callee.object, site.variable);
  const given = argumentsOf(frame, node, site);
  return attempt(site, () => callMember(frame, object, name, given, site));
}

/** A decorator as if it came from a package. */
function asWritten(frame: Frame, decorator: Node, site: Site): Call {
  const name = holderOf(decorator.op === "call" ? decorator.callee : decorator)?.name ?? "";
  const given = decorator.op === "call" ? argumentsOf(frame, decorator, site) : { args: [] };
  return { kind: "call", ...site, name, path: "", ...given };
}

/** Each turn has variables of its own, so that a name from one row never meets the flags of another. */
function evaluateLoop(frame: Frame, node: LoopNode, site: Site): Value {
  const source = evaluate(frame, node.source);
  const list = () => turnsOver(source, site);
  const elements = frame.source.mentionsTools(node) ? list() : (tentatively(BRIEF, list) ?? [opaque(site)]);
  const turns = elements.map((element) => {
    const inner = { ...frame, scope: innerScope(frame.scope, "block") };
    bind(inner, node.target, element, "block");
    return { variables: inner.scope.variables, item: itemOf(inner, node.body) };
  });
  // In Python, what a `for` statement assigns outlives it.
  for (const { variables } of frame.source.isPython && node.body.op === "sequence" ? turns : []) {
    for (const [name, { value, key }] of variables.fields) {
      if (name !== holderOf(node.target)?.name) setField(frame.scope.variables, name, value, key);
    }
  }
  return listOf(turns.map((turn) => turn.item));
}

function bind(frame: Frame, target: Node, value: Value, kind: AssignNode["scope"]): void {
  const site = siteOf(frame, target);
  switch (target.op) {
    case "name": {
      const existing = kind === "block" ? undefined : scopeOf(frame.scope, target.name, kind === "function");
      setField((existing ?? frame.scope).variables, target.name, value, site);
      return;
    }
    case "member": {
      const isComputed = target.key.op !== "literal";
      if (isComputed && frame.mentionsTools && value.kind !== "opaque")
        frame.run.progress.note(target, [value]);
      const object = evaluate(frame, target.object);
      const key = evaluate(frame, target.key);
      attempt(site, () => {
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
