/** Values in a form that two commits can be compared by. A term may hold a secret, so none is ever printed. */
import { isList, isMap } from "../base/data.js";

/** Text, or terms in order, or one of the forms below. */
export type Term = string | readonly Term[] | Unordered | Named | Input;

/** Terms whose order means nothing. */
export interface Unordered {
  readonly members: readonly Term[];
  /** It is any one of them, and not all. */
  readonly isChoice?: true;
}

/** A function or a class. It is the same if it keeps its name, or if it keeps its body. */
export interface Named {
  readonly name: string;
  readonly body: string;
}

/**
 * What a function is given at run time. How far its callers can be followed changes with edits far away, so
 * two inputs differ only if both are known in the same way, and under other names.
 */
export interface Input {
  /** The name of the parameter, or of the member or the call that it is. Empty if it may be several. */
  readonly input: string;
  /** Where it stands among the function's own parameters, or -1 for a member of one. None if a caller made it. */
  readonly position?: number;
}

function isSameInput(a: Input, b: Input): boolean {
  if (a.input === b.input || a.input === "" || b.input === "") return true;
  if (a.position === undefined || b.position === undefined) return a.position !== b.position;
  return a.position === b.position && a.position >= 0;
}

export const isInput = (term: Term): term is Input => typeof term === "object" && "input" in term;

export const hasInput = (term: Term): boolean =>
  isInput(term) || (isSequence(term) ? term : isUnordered(term) ? term.members : []).some(hasInput);

const isSequence = (term: Term): term is readonly Term[] => Array.isArray(term);

/** Equal keys mean the same term. The same term has another key only if something in it was renamed. */
export const keyOfTerm = (term: Term): string => JSON.stringify(term);

export function unordered(terms: readonly Term[]): Unordered {
  const byKey = new Map(terms.map((term) => [keyOfTerm(term), term]));
  return { members: [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, term]) => term) };
}

export const isUnordered = (term: Term): term is Unordered => typeof term === "object" && "members" in term;

const isChoice = (term: Term): term is Unordered & { isChoice: true } =>
  isUnordered(term) && term.isChoice === true;

export const choicesOf = (term: Term) => (isChoice(term) ? term.members : [term]);

/** Any one of some terms. */
export function oneOf(terms: readonly Term[]): Term {
  const flat = terms.flatMap(choicesOf);
  const inputs = unordered(flat.filter(isInput)).members;
  const { members } = unordered(
    inputs.length > 1 ? [{ input: "" }, ...flat.filter((term) => !isInput(term))] : flat,
  );
  return members.length === 1 && members[0] ? members[0] : { members, isChoice: true };
}

/** The terms of a list that have no equal in another. */
export function missingFrom(others: readonly Term[], terms: readonly Term[]): Term[] {
  const keys = new Set(others.map(keyOfTerm));
  return terms.filter((term) => !keys.has(keyOfTerm(term)) && !others.some((other) => isSame(term, other)));
}

export function isSame(a: Term | undefined, b: Term | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object") return false;
  if (isChoice(a) || isChoice(b)) return haveSameMembers(choicesOf(a), choicesOf(b));
  if (isSequence(a))
    return isSequence(b) && a.length === b.length && a.every((part, at) => isSame(part, b[at]));
  if (isSequence(b)) return false;
  if (isInput(a) || isInput(b)) return isInput(a) && isInput(b) && isSameInput(a, b);
  if (!isUnordered(a)) return !isUnordered(b) && (a.name === b.name || a.body === b.body);
  return isUnordered(b) && haveSameMembers(a.members, b.members);
}

const haveSameMembers = (a: readonly Term[], b: readonly Term[]) =>
  missingFrom(a, b).length + missingFrom(b, a).length === 0;

/** Parsed JSON, YAML or TOML as a term. The order of a map's keys does not count. */
export function termOfData(data: unknown): Term {
  if (isList(data)) return data.map(termOfData);
  if (!isMap(data)) return JSON.stringify(data ?? null);
  return unordered(Object.entries(data).map(([key, value]) => [key, termOfData(value)]));
}

/** The strings of a list whose order means nothing, if it holds nothing else. */
export function textsIn(term: Term): string[] | undefined {
  const isText = (member: Term): member is string => typeof member === "string" && member.startsWith('"');
  return isUnordered(term) && !term.isChoice && term.members.every(isText)
    ? term.members.map((text) => JSON.parse(text) as string)
    : undefined;
}
