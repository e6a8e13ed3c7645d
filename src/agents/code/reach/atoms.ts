/** What the reach pass knows of a value: which inputs are in it, and what it would do if it were called. Nothing here is ever changed. */
import type { Language } from "../../model.js";
import type { Class, Origin, SourceFile } from "../evaluate/values.js";
import type { FunctionNode } from "../ir.js";

/** A value that may be any one of these. With none, no value ever arrives. */
export type Abstract = readonly Atom[];

export type Atom = Constant | Input | Text | Items | Fields | Callable | Constructor | Foreign | Unknown;

export interface Constant {
  readonly kind: "constant";
  readonly value: string | number | boolean | null;
  /** Without one, other code may change the value, so it decides no branch. */
  readonly certainty?: "written" | "tool name";
}

/** A place that a value has passed, for a person to follow. */
export interface Step extends Origin {
  readonly label: string;
}

/** The arguments of a tool, or some plain data that a function is given, or a part of either. */
export interface Input {
  readonly kind: "input";
  /** Which of a function's inputs it is. The arguments of a tool are `ARGUMENTS`. */
  readonly slot: number;
  /** The members that were read from it. */
  readonly path: readonly string[];
  readonly steps: readonly Step[];
  /** The languages in which it is only a value, since it was quoted for them. */
  readonly quotedFor: readonly Language[];
  /** A schema has checked its type. */
  readonly isParsed?: boolean;
  /** The code has refused any value but a listed one or a plain word. */
  readonly isChecked?: boolean;
  /** It is not the input, but the outcome of such a check, which has this value if the input passes. */
  readonly passesIf?: boolean;
  /** It stands for any input at its path or below it, and so does each of its members. */
  readonly isBlurred?: boolean;
}

export type Piece = string | Input | Unknown;

export interface Text {
  readonly kind: "text";
  readonly pieces: readonly Piece[];
}

/** A list, a tuple or a set. `rest` is any item after those whose position is known. */
export interface Items {
  readonly kind: "list";
  readonly items: readonly Abstract[];
  readonly rest: Abstract;
}

/** Members that the evaluator knows, and that are looked up only when they are wanted. */
export interface Members {
  get(name: string): Abstract | undefined;
  names(): string[];
}

/** An object, a dict, a Map, a module or an instance. */
export interface Fields {
  readonly kind: "object";
  /** Objects of one origin are merged where branches meet. */
  readonly origin: object;
  readonly fields: ReadonlyMap<string, Abstract>;
  /** The objects that it spreads. */
  readonly spreads: Abstract;
  /** The values under keys that cannot be known. */
  readonly others: Abstract;
  readonly members?: Members;
  readonly instanceOf?: Constructor;
}

/** The variables that a function can see. */
export interface Variables {
  read(name: string): Abstract | undefined;
}

export interface Callable {
  readonly kind: "function";
  readonly node: FunctionNode;
  readonly name: string;
  readonly source: SourceFile;
  readonly outer: Variables;
  /** It was made while this pass ran, so it may see inputs. */
  readonly isLocal?: boolean;
  readonly self?: Abstract;
}

export interface Constructor {
  readonly kind: "class";
  readonly made: Class;
  readonly members: Members;
}

/** Something that comes from a package, or from the package `global`. */
export interface Foreign {
  readonly kind: "foreign";
  readonly package: string;
  /** The last two links of its access path. That of a result ends with `()`. */
  readonly owner: string;
  readonly name: string;
  /** The options that an HTTP client was made with. */
  readonly settings?: Abstract;
}

export interface Unknown {
  readonly kind: "unknown";
}

export interface Arguments {
  readonly args: readonly Abstract[];
  /** The items of a spread argument, which fill any later position. */
  readonly rest?: Abstract;
  readonly keywords?: Abstract;
}

export const ARGUMENTS = -1;
export const NEVER: Abstract = [];
export const UNKNOWN_ATOM: Unknown = { kind: "unknown" };
export const UNKNOWN: Abstract = [UNKNOWN_ATOM];

export const constant = (value: Constant["value"], certainty?: Constant["certainty"]): Abstract => [
  { kind: "constant", value, certainty },
];
/** What a parameter is if it is left out. */
export const MISSING = constant(null, "written");

export const inputAt = (
  slot: number,
  path: readonly string[] = [],
  steps: readonly Step[] = [],
): Abstract => [{ kind: "input", slot, path, steps, quotedFor: [] }];

export const listOf = (items: readonly Abstract[], rest = NEVER): Abstract => [{ kind: "list", items, rest }];

export const objectOf = (origin: object, parts: Partial<Fields> = {}): Fields => ({
  kind: "object",
  origin,
  fields: new Map(),
  spreads: NEVER,
  others: NEVER,
  ...parts,
});

export const foreign = (from: string, name = "default", owner = ""): Foreign => ({
  kind: "foreign",
  package: from,
  owner,
  name,
});

export const stringsIn = (value: Abstract): string[] =>
  value.map((atom) => atom.kind === "constant" && atom.value).filter((text) => typeof text === "string");

/** Whether a variable holds nothing yet, as `let db` does. */
export const isUnset = (value: Abstract) =>
  value.every((atom) => atom.kind === "constant" && atom.value === null);

export const present = (value: Abstract) => value.filter((atom) => !isUnset([atom]));

/** As `flat`, which on Node 20 takes several times as long. */
export function flattened<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const items: Item[] = [];
  for (const list of lists) for (const item of list) items.push(item);
  return items;
}

/** The values directly inside an atom. */
export function partsOf(atom: Atom): readonly Atom[] {
  switch (atom.kind) {
    case "text":
      return atom.pieces.filter((piece) => typeof piece !== "string");
    case "list":
      return flattened([...atom.items, atom.rest]);
    case "object":
      return flattened([...atom.fields.values(), atom.spreads, atom.others]);
    case "function":
      return atom.self ?? NEVER;
    case "foreign":
      return atom.settings ?? NEVER;
    default:
      return NEVER;
  }
}

/** A test of whether an atom, or any inside it, is of some kind. Values share their parts, so it remembers. */
function holding(isWanted: (atom: Atom) => boolean): (atom: Atom) => boolean {
  const answers = new WeakMap<Atom, boolean>();
  return function holds(atom): boolean {
    if (isWanted(atom)) return true;
    if (atom.kind === "constant" || atom.kind === "input" || atom.kind === "unknown") return false;
    if (atom.kind !== "list" && atom.kind !== "object") return partsOf(atom).some(holds);
    const known = answers.get(atom);
    if (known !== undefined) return known;
    const parts = partsOf(atom);
    const answer = parts.some(holds);
    // Only nesting makes the test slow, and to remember every small value costs more than it saves.
    if (parts.length > 8 || parts.some(({ kind }) => kind === "list" || kind === "object"))
      answers.set(atom, answer);
    return answer;
  };
}

export const holdsInput = holding(({ kind }) => kind === "input");
export const holdsLocalFunction = holding((atom) => atom.kind === "function" && atom.isLocal === true);

/** Whether it holds something that decides which code runs. All else is plain data. */
export const holdsBehaviour = holding((atom) =>
  atom.kind === "object"
    ? (atom.instanceOf ?? atom.members) !== undefined
    : atom.kind === "constant"
      ? atom.certainty === "tool name"
      : atom.kind === "function" || atom.kind === "class" || atom.kind === "foreign",
);

function atomsIn(value: Abstract, isWanted: (atom: Atom) => boolean): Atom[] {
  const atoms = new Set(value);
  for (const atom of atoms) for (const part of partsOf(atom)) if (isWanted(part)) atoms.add(part);
  return [...atoms].filter(isWanted);
}

export const inputsIn = (value: Abstract): Input[] =>
  atomsIn(value, holdsInput).filter((atom) => atom.kind === "input");

export const localFunctionsIn = (value: Abstract): Callable[] =>
  atomsIn(value, holdsLocalFunction).filter((atom) => atom.kind === "function");

/** An input of which only the first member is still known. */
export const blurred = (input: Input): Input => ({ ...input, path: input.path.slice(0, 1), isBlurred: true });

/** What is read from the outcome of a check, as a group is from a match, is a part of the input that passed. */
export const matched = (input: Input): Input =>
  input.passesIf === undefined ? input : { ...input, passesIf: undefined, isChecked: true };
