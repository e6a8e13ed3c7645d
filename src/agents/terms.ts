/** Values in a form that two commits can be compared by. A term may hold a secret, so none is ever printed. */
import { isList, isMap } from "../base/data.js";

/** Text, or terms in order, or one of the two forms below. */
export type Term = string | readonly Term[] | Unordered | Named;

/** Terms whose order means nothing, such as the values that an option may have. */
export interface Unordered {
  readonly members: readonly Term[];
}

/** A function, a class or a parameter. It is the same if it keeps its name, or if it keeps its body. */
export interface Named {
  readonly name: string;
  readonly body: string;
}

const isSequence = (term: Term): term is readonly Term[] => Array.isArray(term);

/** Equal keys mean the same term. The same term has another key only if something in it was renamed. */
export const keyOfTerm = (term: Term): string => JSON.stringify(term);

export function unordered(terms: readonly Term[]): Unordered {
  const byKey = new Map(terms.map((term) => [keyOfTerm(term), term]));
  return { members: [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, term]) => term) };
}

export const isUnordered = (term: Term): term is Unordered => typeof term === "object" && "members" in term;

/** Any one of some terms. */
export function oneOf(terms: readonly Term[]): Term {
  const choice = unordered(terms);
  return choice.members.length === 1 && choice.members[0] ? choice.members[0] : choice;
}

/** The terms of a list that have no equal in another. */
export function missingFrom(others: readonly Term[], terms: readonly Term[]): Term[] {
  const keys = new Set(others.map(keyOfTerm));
  return terms.filter((term) => !keys.has(keyOfTerm(term)) && !others.some((other) => isSame(term, other)));
}

export function isSame(a: Term | undefined, b: Term | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object") return false;
  if (isSequence(a))
    return isSequence(b) && a.length === b.length && a.every((part, at) => isSame(part, b[at]));
  if (isSequence(b)) return false;
  if (!isUnordered(a)) return !isUnordered(b) && (a.name === b.name || a.body === b.body);
  return (
    isUnordered(b) &&
    missingFrom(a.members, b.members).length + missingFrom(b.members, a.members).length === 0
  );
}

/** Parsed JSON, YAML or TOML as a term. The order of a map's keys does not count. */
export function termOfData(data: unknown): Term {
  if (isList(data)) return data.map(termOfData);
  if (!isMap(data)) return JSON.stringify(data ?? null);
  return unordered(Object.entries(data).map(([key, value]) => [key, termOfData(value)]));
}

/** The strings of a list whose order means nothing, if it holds nothing else. */
export function textsIn(term: Term): string[] | undefined {
  const isText = (member: Term): member is string => typeof member === "string" && member.startsWith('"');
  return isUnordered(term) && term.members.every(isText)
    ? term.members.map((text) => JSON.parse(text) as string)
    : undefined;
}
