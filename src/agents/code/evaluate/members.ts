/** Reads and writes the parts of values. */
import { spend } from "./budget.js";
import { isRepeat } from "./progress.js";
import {
  atHand,
  defer,
  dictAt,
  distinct,
  isExternal,
  listOf,
  literalAt,
  NOTHING,
  opaque,
  optionsOf,
  union,
} from "./values.js";
import type { Call, Class, Deferred, Dict, Field, Known, Literal, Origin, Value } from "./values.js";

/** Merely listing an element costs far less than evaluating a node. */
const ELEMENT_STEPS = 0.02;

export const stringsOf = (value: Value) =>
  optionsOf(value).filter(
    (option): option is Literal & { value: string } =>
      option.kind === "literal" && typeof option.value === "string",
  );

/** A second write adds to the first, since either may be the one that ran. */
export function setField(dict: Dict, name: string, value: Value, key: Origin): void {
  const field = dict.fields.get(name);
  if (field) field.value = union([field.value, value]);
  else dict.fields.set(name, { value, key, after: dict.spreads.length });
}

export function setMember(object: Value, key: Value, value: Value): void {
  for (const target of optionsOf(object)) {
    // peek.__name__ = name
    if (target.kind === "function" && stringsOf(key)[0]?.value === "__name__") target.renamed.push(value);
    if (target.kind === "list" && !isRepeat(target.items, value)) target.items.push(value);
    const dict =
      target.kind === "class"
        ? target.members
        : target.kind === "call"
          ? (target.keywords ??= dictAt(target))
          : target;
    if (dict.kind !== "dict") continue;
    for (const name of distinct(optionsOf(key))) {
      if (name.kind === "literal") setField(dict, String(name.value), value, name);
      else if (!isRepeat(dict.computed, value)) dict.computed.push({ key: name, value });
    }
  }
}

/** A class and those above it that the repository defines, nearest first. */
export function lineageOf(start: Class): Class[] {
  const lineage = new Set([start]);
  for (const { bases } of lineage) {
    for (const base of bases.flatMap((item) => optionsOf(item))) if (base.kind === "class") lineage.add(base);
  }
  return [...lineage];
}

/** The classes from packages that a class extends. */
export const externalBasesOf = (start: Class) =>
  lineageOf(start).flatMap(({ bases }) => bases.flatMap((base) => optionsOf(base)).filter(isExternal));

export function classMember(start: Class, name: string): Value | undefined {
  return (
    start.members.fields.get(name) ??
    lineageOf(start)
      .find(({ members }) => members.fields.has(name))
      ?.members.fields.get(name)
  )?.value;
}

/** The objects among a call's arguments, and its keywords: wherever its options may be. */
function optionBagsOf(call: Call, follow: (value: Value) => Known[]): Dict[] {
  const bags = call.keywords ? [call.keywords] : [];
  for (const argument of call.args)
    for (const known of follow(argument)) if (known.kind === "dict") bags.push(known);
  return bags;
}

/**
 * What is plainly written under a name: in an object, in whatever it spreads, or among a call's options.
 * Spreads that cannot be known are added to `unknown`.
 */
export function written(
  owner: Known,
  name: string,
  unknown?: Known[],
  follow: (value: Value) => Known[] = optionsOf,
): Value[] {
  const direct = owner.kind === "dict" && owner.spreads.length === 0 && owner.fields.get(name);
  if (direct) return [direct.value];
  const found: Value[] = [];
  const owners = new Set([owner]);
  for (const next of owners) {
    spend();
    if (next.kind === "call") for (const bag of optionBagsOf(next, follow)) owners.add(bag);
    if (isExternal(next)) unknown?.push(next);
    if (next.kind !== "dict") continue;
    const field = next.fields.get(name);
    const own = field?.value ?? (next.instanceOf && classMember(next.instanceOf, name));
    if (own) found.push(own);
    for (const spread of next.spreads.slice(field?.after))
      for (const other of follow(spread)) owners.add(other);
  }
  return found;
}

function bind(value: Value, self: Dict | Class): Value {
  if (value.kind !== "function" || value.self) return value;
  return value.node.role === "getter"
    ? defer(() => value.invoke({ args: [] }, self, value), true)
    : { ...value, self };
}

function dictMember(dict: Dict, name: string, at: Origin): Value {
  const unknown: Known[] = [];
  const found = written(dict, name, unknown);
  // `from . import agent`, in the package's own __init__.py, finds itself still being worked out.
  const isCircular = (value: Value) => value.kind === "deferred" && !value.compute && !value.value;
  if (found.some((value) => !isCircular(value))) return union(found.map((value) => bind(value, dict)));
  const fallback = dict.fallback?.(name);
  if (fallback) return fallback;
  if (dict.instanceOf && name === "__class__") return dict.instanceOf;
  return union([
    ...dict.computed.map((entry) => entry.value),
    ...unknown.filter(isExternal).map((spread) => opaque(at, name, spread)),
  ]);
}

function knownMember(object: Known, name: string, at: Origin): Value {
  switch (object.kind) {
    case "dict":
      return dictMember(object, name, at);
    case "list": {
      const item = object.items[Number(name)];
      if (!/^\d+$/.test(name)) return opaque(at, name);
      return item && !object.items.some(({ kind }) => kind === "spread")
        ? (item as Value)
        : union(elementsOf(object, at));
    }
    case "literal":
      // A member of a Python enum stands for its value.
      return name === "value" ? object : opaque(at, name);
    case "class":
    case "function": {
      const own = object.kind === "class" ? classMember(object, name) : undefined;
      if (own && object.kind === "class") return bind(own, object);
      if (object.kind === "function" && name === "__name__" && object.renamed.length > 0)
        return union(object.renamed);
      const id = object.node.name ?? object.variable;
      if (id && (name === "__name__" || name === "name"))
        return literalAt({ source: object.source, span: id }, id.name);
      const doc = name === "__doc__" && object.node.doc?.();
      return doc ? literalAt(object, doc) : opaque(at, name);
    }
    case "call": {
      // `defineTool({ name }).name` is, near enough, the name that it was given.
      const found = written(object, name, undefined, atHand);
      if (found.length > 0) return union(found);
      const isOwnName = object.decorates && /^(__name__|name|__doc__)$/.test(name);
      return object.decorates && isOwnName ? memberOf(object.decorates, name, at) : opaque(at, name, object);
    }
    case "opaque":
      return opaque(at, name, object);
  }
}

/** Applies `read` to each thing that a value may be. What is deferred stays so. */
export function each(value: Value, read: (known: Known) => Value): Value {
  if (value.kind !== "union" && value.kind !== "deferred") return read(value);
  const pending: Deferred[] = [];
  const known = optionsOf(value, (deferred) => !pending.push(deferred));
  const later = () => union(distinct(optionsOf(union(pending))).map(read));
  const isCheap = pending.every((deferred) => deferred.isCheap);
  return union([...distinct(known).map(read), pending.length > 0 ? defer(later, isCheap) : NOTHING]);
}

export const memberOf = (object: Value, name: string, at: Origin): Value =>
  each(object, (known) => knownMember(known, name, at));

/** `object[key]`. With a key that cannot be known, it is any of the values. */
export function indexOf(object: Value, key: Value, at: Origin): Value {
  return each(key, (name) => {
    if (name.kind === "literal") return memberOf(object, String(name.value), at);
    return each(object, (known) => {
      // `Agent[Context]` is still `Agent`.
      if (
        known.kind === "class" ||
        (known.kind === "opaque" && known.source.isPython && /^[A-Z][a-z]/.test(known.name))
      )
        return known;
      return union(
        known.kind === "dict" ? entriesOf(known).map((entry) => entry.value) : elementsOf(known, at),
      );
    });
  });
}

export interface Entry {
  /** A string, or whatever hides the key. */
  readonly key: Value;
  readonly value: Value;
}

/** The entries of an object and of all that it spreads. A spread that cannot be known is one unknown entry. */
export function entriesOf(object: Value): Entry[] {
  const entries: Entry[] = [];
  const overridden = new Set<string>();
  const owners = new Set(optionsOf(object));
  for (const owner of owners) {
    if (isExternal(owner)) entries.push({ key: opaque(owner, "", owner), value: opaque(owner, "", owner) });
    // JavaScript has no keywords, so any that a call has were assigned to its result.
    const assigned = owner.kind === "call" && !owner.source.isPython ? owner.keywords : undefined;
    const dict = owner.kind === "class" ? owner.members : (assigned ?? owner);
    if (dict.kind !== "dict") continue;
    spend(dict.fields.size + dict.computed.length);
    // With a choice of objects, or below a spread, no field is sure to replace another.
    const isOutermost = owners.size === 1;
    for (const [name, field] of dict.fields) {
      if (!overridden.has(name)) entries.push(entryOf(name, field));
      if (isOutermost && field.after === dict.spreads.length) overridden.add(name);
    }
    for (const entry of dict.computed) entries.push(entry);
    for (const spread of dict.spreads) for (const other of optionsOf(spread)) owners.add(other);
  }
  return entries;
}

export const entryOf = (name: string, { key, value }: Field): Entry => ({ key: literalAt(key, name), value });

/** What a loop over a value meets. A loop over a dict meets its keys, and one over an enum its members. */
export function elementsOf(collection: Value, at: Origin): Value[] {
  const elements: Value[] = [];
  const seen = new Set<Known>();
  const pending: ReturnType<typeof listOf>["items"] = [{ kind: "spread", value: collection }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    spend(next.kind === "spread" ? 1 : ELEMENT_STEPS);
    if (next.kind !== "spread") elements.push(next);
    for (const known of next.kind === "spread" ? optionsOf(next.value).toReversed() : []) {
      if (seen.has(known)) continue;
      seen.add(known);
      for (const item of itemsOf(known, at).toReversed()) pending.push(item);
    }
  }
  return elements;
}

function itemsOf(known: Known, at: Origin) {
  if (known.kind === "list") return known.items;
  if (known.kind === "class") return entriesOf(known).map((entry) => entry.value);
  if (known.kind !== "dict")
    return isExternal(known) ? [opaque(at, "", known), ...(known.added?.items ?? [])] : [];
  // In JavaScript, the only dict that a loop can walk is a Map.
  return entriesOf(known).map(({ key, value }) => (at.source.isPython ? key : listOf([key, value])));
}

/** The first of some names that an object, an instance or a call's options have. */
export function option(owner: Value | undefined, ...names: string[]): Value {
  const owners = optionsOf(owner ?? NOTHING);
  const plain = owners.length === 1 && owners[0] ? plainBagsOf(owners[0]) : undefined;
  for (const name of names) {
    const found: Value[] = [];
    for (const known of plain ?? owners) {
      if (plain && known.kind === "dict" && !known.fields.has(name)) continue;
      for (const value of written(known, name))
        found.push(known.kind === "dict" ? bind(value, known) : value);
    }
    if (found.some((value) => value !== NOTHING)) return union(found);
  }
  return NOTHING;
}

/** The objects that hold a value's options, if their own fields are all that they have. Most are like that. */
function plainBagsOf(owner: Known): Dict[] | undefined {
  const bags = owner.kind === "call" ? optionBagsOf(owner, optionsOf) : owner.kind === "dict" ? [owner] : [];
  return bags.every((bag) => bag.spreads.length === 0 && !bag.instanceOf) ? bags : undefined;
}

/** The elements that a loop's body is run for. A loop about tools follows their imports, to tell them apart. */
export function turnsOver(collection: Value, at: Origin): Value[] {
  const elements = elementsOf(collection, at);
  if (at.source.mentionsTools(at.span)) elements.forEach((element) => optionsOf(element));
  // A call may be a wrapper around a tool, so each keeps its turn.
  const isCall = ({ kind }: Value) => kind === "call";
  const kept = new Set(distinct(elements.filter((element) => !isCall(element))));
  return elements.filter((element) => isCall(element) || kept.has(element));
}
