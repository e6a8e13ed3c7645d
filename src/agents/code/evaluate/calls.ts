/** What a call gives, and what is noted of it. */
import { each, eachNow } from "./branches.js";
import { spend } from "./budget.js";
import { type BuiltinCall, callMethod, FUNCTIONS, MUTATING } from "./builtins.js";
import { memberOf } from "./members.js";
import { DECLARES, mayBeTool } from "./progress.js";
import type { Frame } from "./run.js";
import {
  atHand,
  defer,
  derived,
  isExternal,
  NOTHING,
  opaque,
  optionsOf,
  running,
  union,
  valuesOf,
} from "./values.js";
import type { Arguments, Call, Known, Opaque, Site, Value } from "./values.js";

export const inputsOf = ({ args, keywords }: Arguments) =>
  keywords ? [...args, ...valuesOf(keywords)] : args;

/** A method may know all that it needs from how its instance was made. */
export const madeFrom = (self: Value | undefined) =>
  self?.kind === "dict" && self.given ? inputsOf(self.given) : [];

/** A call that speaks of tools is followed into any file. Others are followed only where that is cheap. */
function follow(
  { run }: Frame,
  site: Site,
  given: Arguments,
  value: Value,
  isUrgent: boolean,
  visit: (known: Known) => Value,
): Value {
  if (isUrgent) return eachNow(value, visit);
  atHand(value);
  return each(value, visit, (rest) => run.postpone(site, inputsOf(given), rest));
}

/** `Action(name=..., description=...)` may make a tool, whatever it is called. */
const isDescribed = ({ keywords }: Arguments) =>
  keywords !== undefined && keywords.fields.has("name") && keywords.fields.has("description");

function builtinCall(frame: Frame, given: Arguments, site: Site): BuiltinCall {
  const [first = NOTHING, second = NOTHING] = given.args;
  return {
    args: given.args,
    keywords: given.keywords,
    first,
    second,
    site,
    watch: (collection, size, again) => frame.run.watch(site, collection, size, again),
    apply: (callee, args) => callValue(frame, callee, { args }, site),
  };
}

export function callValue(frame: Frame, callee: Value, given: Arguments, site: Site, self?: Value): Value {
  return follow(
    frame,
    site,
    given,
    callee,
    isDescribed(given) || site.source.mentionsTools(site.span),
    (known) => {
      spend();
      if (known.kind === "function") return known.invoke(given, known.self ?? self, site);
      if (known.kind === "class") return known.instantiate(given, site);
      // A decorator from a package, such as `@cache`, leaves the function callable.
      if (known.kind === "call" && known.decorates)
        return callValue(frame, known.decorates, given, site, self);
      if (isExternal(known)) return callExternal(frame, known, given, site);
      // Only an instance or a module may be callable. Code that calls anything else is on a branch that is not taken.
      return known.kind === "dict" && (known.instanceOf ?? known.fallback)
        ? derived(site, "", [known, ...given.args])
        : NOTHING;
    },
  );
}

export function callMember(frame: Frame, object: Value, name: string, given: Arguments, site: Site): Value {
  const isMutating = frame.mentionsTools && MUTATING.test(name);
  if (isMutating && site.source.mentionsTools(site.span))
    frame.run.progress.note(site.span, given.args, given.args.some(mayBeTool));
  const call = builtinCall(frame, given, site);
  return follow(
    frame,
    site,
    given,
    object,
    isMutating || site.source.mentionsTools(site.span),
    (receiver) => {
      const result = callMethod(receiver, name, call);
      if (result) return result;
      if (name === "then") return call.apply(call.first, [receiver]);
      const method = memberOf(receiver, name, site);
      return callValue(frame, method === NOTHING ? opaque(site, name) : method, given, site, receiver);
    },
  );
}

/** `Object.values`, for a global. */
function globalName({ name, parent, parameterOf, operands }: Opaque): string {
  if (parameterOf || operands || parent?.parent) return "";
  return parent ? `${parent.name}.${name}` : name;
}

export function callExternal(frame: Frame, callee: Opaque | Call, given: Arguments, site: Site): Value {
  if (callee.kind === "call") {
    const curried = FUNCTIONS.get(`${callee.path}()`);
    if (curried) return curried(builtinCall(frame, callee, site));
    // `server.tool()(peek)` is `@server.tool()`.
    const [target] = given.args;
    if (
      target &&
      site.source.isPython &&
      given.args.length === 1 &&
      !given.keywords &&
      site.source.mentionsTools(callee.span)
    ) {
      return decorateWith(frame, callee, target, site);
    }
  }
  const builtin = callee.kind === "opaque" && FUNCTIONS.get(callee.path || globalName(callee));
  if (builtin) return builtin(builtinCall(frame, given, site));
  const { name, path, parameterOf } = callee;
  const { source, span, variable, within, isForwarding } = site;
  const { args, keywords } = given;
  return noted(frame, {
    kind: "call",
    source,
    span,
    variable,
    within,
    isForwarding,
    name,
    path,
    parent: callee,
    parameterOf,
    args,
    keywords,
    madeOn: running.path,
  });
}

function noted({ run, mentionsTools }: Frame, call: Call): Call {
  const isFramework = call.path !== "" && run.host.isFramework(call.path);
  if (isDescribed(call) || isFramework || /tool/i.test(call.name))
    run.progress.note(call.span, [call], isDescribed(call) || DECLARES.test(call.name));
  // `z.string().min(1)` is neither a tool nor an agent.
  const mayHoldTools =
    call.keywords ??
    call.decorates ??
    (call.args.some(({ kind }) => kind !== "literal") || /tool/i.test(call.name));
  const isOfAgent = /(?:Agent|Team)(?:\(\)|$)/.test(call.path);
  if (isDescribed(call) || isFramework || isOfAgent || (mentionsTools && mayHoldTools)) run.sight(call);
  return call;
}

function decorateWith(frame: Frame, decorator: Opaque | Call, target: Value, site: Site): Value {
  if (decorator.kind === "call" && !decorator.decorates) {
    decorator.decorates = target;
    return decorator;
  }
  const given = decorator.kind === "call" ? decorator : { args: [] };
  return noted(frame, {
    ...decorator,
    ...given,
    ...site,
    kind: "call",
    parent: decorator.kind === "call" ? decorator.parent : decorator,
    decorates: target,
    madeOn: running.path,
  });
}

/**
 * Applies a decorator. `written` is the decorator as a call, for one that the repository defines: a home-made
 * `@tool` marks a tool whatever its body does.
 */
export function decorate(
  frame: Frame,
  decorator: Value,
  target: Value,
  site: Site,
  written: () => Call,
): Value {
  const isUrgent = site.source.mentionsTools(site.span);
  const results = (isUrgent ? optionsOf(decorator) : atHand(decorator)).map((known) => {
    // `@dataclass(frozen=True)` leaves the class as it is.
    if (isExternal(known) && known.name === "dataclass") return target;
    if (isExternal(known) && !FUNCTIONS.has(`${known.path}()`))
      return decorateWith(frame, known, target, site);
    const result = callValue(frame, known, { args: [target] }, site);
    if (isUrgent && !isExternal(known)) frame.run.sight({ ...written(), decorates: target });
    // A wrapper that the repository defines keeps the name of what it wraps, or should.
    const keep = (option: Known) => (option.kind === "function" && !isExternal(known) ? target : option);
    return result === NOTHING
      ? target
      : isUrgent
        ? each(result, keep)
        : defer(() => each(result, keep), true);
  });
  return results.length > 0 ? union(results) : target;
}
