/** Reads and writes the parts of values. */
import {
  bare,
  type Branch,
  branchesOf,
  each,
  Reached,
  since,
  superseded,
  when,
  withoutRepeats,
} from "./branches.js";
import { spend } from "./budget.js";
import { and, TRUE } from "./predicates.js";
import { isRepeat } from "./progress.js";
import {
  defer,
  derived,
  dictAt,
  distinct,
  isExternal,
  listOf,
  literalAt,
  NOTHING,
  opaque,
  optionsOf,
  running,
  union,
} from "./values.js";
import type { Call, Class, Dict, Field, Known, List, Literal, Origin, Predicate, Value } from "./values.js";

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
  else dict.fields.set(name, { value, key, after: dict.spreads.length, madeOn: running.path });
}

/** An assignment. The old value is kept for the runs on which this one does not run, or wholly if it `isExtended`. */
export function assignField(dict: Dict, name: string, value: Value, key: Origin, isExtended = false): void {
  const field = dict.fields.get(name);
  if (!field) {
    setField(dict, name, value, key);
    return;
  }
  field.value = union([isExtended ? field.value : superseded(field, key), when(since(field.madeOn), value)]);
}

export function append(list: List, item: List["items"][number]): void {
  const value = when(since(list.madeOn), item.kind === "spread" ? item.value : item);
  if (!isRepeat(list.items, value)) list.items.push(item.kind === "spread" ? { ...item, value } : value);
}

export function setMember(object: Value, key: Value, value: Value, isExtended = false): void {
  for (const target of optionsOf(object)) {
    // peek.__name__ = name
    if (target.kind === "function" && stringsOf(key)[0]?.value === "__name__") target.renamed.push(value);
    if (target.kind === "list") append(target, value);
    // app.settings.host = host
    if (target.kind === "opaque" && target.name === "settings" && target.parent?.kind === "call")
      setMember(target.parent, key, value);
    const dict =
      target.kind === "class"
        ? target.members
        : target.kind === "call"
          ? (target.keywords ??= { ...dictAt(target), madeOn: target.madeOn })
          : target;
    if (dict.kind !== "dict") continue;
    const added = when(since(dict.madeOn), value);
    const names = distinct(optionsOf(key));
    for (const name of names) {
      if (name.kind !== "literal") {
        if (value.kind === "call") value.storedUnder = name;
        if (!isRepeat(dict.computed, added)) dict.computed.push({ key: name, value: added });
      } else {
        const text = String(name.value);
        assignField(dict, text, dict.fields.has(text) ? value : added, name, isExtended || names.length > 1);
      }
    }
  }
}

/** `delete object[key]`. With a key that cannot be known, any field may be the one. */
export function removeMember(object: Value, key: Value, at: Origin): void {
  const names = optionsOf(key);
  const isRemoved = (name: string) =>
    names.some((one) => one.kind !== "literal" || String(one.value) === name);
  for (const target of optionsOf(object)) {
    const dicts = target.kind === "call" ? optionBagsOf(target, branchesOf).map(([bag]) => bag) : [target];
    for (const dict of dicts.filter((known) => known.kind === "dict")) {
      // A field that comes from a spread is shadowed, so that the object it came from keeps it.
      for (const { value: name } of stringsOf(key)) {
        const inherited = dict.fields.has(name) ? [] : written(dict, name);
        if (inherited.length > 0)
          dict.fields.set(name, {
            value: union(inherited),
            key: at,
            after: dict.spreads.length,
            madeOn: dict.madeOn,
          });
      }
      for (const [name, field] of dict.fields) if (isRemoved(name)) field.value = superseded(field, at);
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

type Follow = (value: Value) => Branch[];

const branchesAtHand: Follow = (value) => branchesOf(value, ({ isCheap }) => isCheap);

/** The objects among a call's arguments, and its keywords: wherever its options may be. */
function optionBagsOf(call: Call, follow: Follow): Branch[] {
  const bags: Branch[] = call.keywords ? [[call.keywords, TRUE]] : [];
  for (const argument of call.args)
    for (const branch of follow(argument)) if (branch[0].kind === "dict") bags.push(branch);
  return bags;
}

/**
 * What is plainly written under a name: in an object, in whatever it spreads, or among a call's options.
 * Spreads that cannot be known are added to `unknown`.
 */
export function written(owner: Known, name: string, unknown?: Known[], follow: Follow = branchesOf): Value[] {
  const direct = owner.kind === "dict" && owner.spreads.length === 0 && owner.fields.get(name);
  if (direct) return [direct.value];
  const found: Value[] = [];
  const owners = new Reached<Known>([[owner, TRUE]]);
  for (const [next, met] of owners) {
    spend();
    const reach = ([other, within]: Branch) => owners.add(other, and(met, within));
    if (next.kind === "call") optionBagsOf(next, follow).forEach(reach);
    if (isExternal(next)) unknown?.push(next);
    if (next.kind !== "dict") continue;
    const field = next.fields.get(name);
    const own = field?.value ?? (next.instanceOf && classMember(next.instanceOf, name));
    if (own) found.push(when(met, own));
    for (const spread of next.spreads.slice(field?.after)) follow(spread).forEach(reach);
  }
  return found;
}

function bind(value: Value, self: Dict | Class): Value {
  if (value.kind === "union" && value.when && value.options.length === 1)
    return when(value.when, bind(union(value.options), self));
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
      if (!/^\d+$/.test(name)) return derived(at, name, [object]);
      return item && !object.items.some(({ kind }) => kind === "spread")
        ? (item as Value)
        : union(elementsOf(object, at));
    }
    case "literal":
      // A member of a Python enum stands for its value.
      return name === "value" ? object : derived(at, name, [object]);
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
      const found = written(object, name, undefined, branchesAtHand);
      if (found.length > 0) return union(found);
      const isOwnName = object.decorates && /^(__name__|name|__doc__)$/.test(name);
      return object.decorates && isOwnName ? memberOf(object.decorates, name, at) : opaque(at, name, object);
    }
    case "opaque":
      return opaque(at, name, object);
  }
}

export const memberOf = (object: Value, name: string, at: Origin): Value =>
  each(object, (known) => knownMember(known, name, at));

/** `object[key]`. With a key that cannot be known, it is any of the values. */
export function indexOf(object: Value, key: Value, at: Origin): Value {
  return each(key, (name) => {
    if (name.kind === "literal") return memberOf(object, String(name.value), at);
    return each(object, (known) => {
      // `Agent[Context]` is still `Agent`.
      if (known.kind === "class") return known;
      if (known.kind === "opaque" && known.source.isPython && /^[A-Z][a-z]/.test(known.name))
        return { ...known, operands: [name] };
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
  const owners = new Reached<Known>(branchesOf(object));
  for (const [owner, met] of owners) {
    const add = ({ key, value }: Entry) => entries.push({ key, value: when(met, value) });
    if (isExternal(owner)) add({ key: opaque(owner, "", owner), value: opaque(owner, "", owner) });
    // JavaScript has no keywords, so any that a call has were assigned to its result.
    const assigned = owner.kind === "call" && !owner.source.isPython ? owner.keywords : undefined;
    const dict = owner.kind === "class" ? owner.members : (assigned ?? owner);
    if (dict.kind !== "dict") continue;
    spend(dict.fields.size + dict.computed.length);
    // With a choice of objects, or below a spread, no field is sure to replace another.
    const isOutermost = owners.size === 1;
    for (const [name, field] of dict.fields) {
      if (!overridden.has(name)) add(entryOf(name, field));
      if (isOutermost && field.after === dict.spreads.length) overridden.add(name);
    }
    dict.computed.forEach(add);
    for (const spread of dict.spreads)
      for (const [other, within] of branchesOf(spread)) owners.add(other, and(met, within));
  }
  return entries;
}

export const entryOf = (name: string, { key, value }: Field): Entry => ({ key: literalAt(key, name), value });

/** What a loop over a value meets. A loop over a dict meets its keys, and one over an enum its members. */
export function elementsOf(collection: Value, at: Origin): Value[] {
  const elements: Value[] = [];
  const holders = new Reached<Known>();
  const pending: [List["items"][number], Predicate][] = [[{ kind: "spread", value: collection }, TRUE]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [item, met] = next;
    spend(item.kind === "spread" ? 1 : ELEMENT_STEPS);
    if (item.kind !== "spread") elements.push(when(met, item));
    for (const [known, within] of item.kind === "spread" ? branchesOf(item.value).reverse() : []) {
      const inner = holders.add(known, and(met, within));
      if (inner) for (const part of itemsOf(known, at).toReversed()) pending.push([part, inner]);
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
  const owners = branchesOf(owner ?? NOTHING);
  const plain = owners.length === 1 && owners[0] ? plainBagsOf(owners[0][0]) : undefined;
  for (const name of names) {
    const found: Value[] = [];
    for (const [known, met] of plain ?? owners) {
      if (plain && known.kind === "dict" && !known.fields.has(name)) continue;
      for (const value of written(known, name))
        found.push(
          when(
            plain ? and(owners[0]?.[1] ?? TRUE, met) : met,
            known.kind === "dict" ? bind(value, known) : value,
          ),
        );
    }
    if (found.some((value) => value !== NOTHING)) return union(found);
  }
  return NOTHING;
}

/** The objects that hold a value's options, if their own fields are all that they have. Most are like that. */
function plainBagsOf(owner: Known): Branch[] | undefined {
  const bags: Branch[] =
    owner.kind === "call" ? optionBagsOf(owner, branchesOf) : owner.kind === "dict" ? [[owner, TRUE]] : [];
  return bags.every(([bag]) => bag.kind === "dict" && bag.spreads.length === 0 && !bag.instanceOf)
    ? bags
    : undefined;
}

/** The elements that a loop's body is run for. A loop about tools follows their imports, to tell them apart. */
export function turnsOver(collection: Value, at: Origin): Value[] {
  const elements = withoutRepeats(elementsOf(collection, at));
  if (at.source.mentionsTools(at.span)) elements.forEach((element) => optionsOf(element));
  // A call may be a wrapper around a tool, so each keeps its turn.
  const kept = new Set(distinct(elements.map(bare).filter(({ kind }) => kind !== "call")));
  return elements.filter((element) => bare(element).kind === "call" || kept.has(bare(element)));
}
