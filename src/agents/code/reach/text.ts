/** Puts texts together, and changes the inputs inside a value. */
import type { Language } from "../../model.js";
import type { Origin } from "../evaluate/values.js";
import {
  type Abstract,
  type Atom,
  constant,
  holdsInput,
  type Input,
  inputsIn,
  flattened,
  NEVER,
  type Piece,
  stringsIn,
  UNKNOWN,
  UNKNOWN_ATOM,
} from "./atoms.js";
import { ANY_ITEM } from "./members.js";
import { collapsed, distinctInputs, each, MAX_TEXTS, union } from "./union.js";

const MAX_PIECES = 24;
const MAX_PIECE_LENGTH = 2000;

/** An atom as a part of a text. */
export function piecesIn(atom: Atom): readonly Piece[] {
  if (atom.kind === "text") return atom.pieces;
  if (atom.kind === "input") return [atom.passesIf === undefined ? atom : UNKNOWN_ATOM];
  if (atom.kind === "constant") return [String(atom.value ?? "")];
  if (atom.kind !== "list") return [UNKNOWN_ATOM, ...inputsIn([atom])];
  const parts = [...atom.items, ...(atom.rest.length > 0 ? [atom.rest] : [])];
  return flattened(parts.map((part, index) => [index > 0 ? " " : "", ...oneText(part)]));
}

function oneText(value: Abstract): readonly Piece[] {
  const [only, other] = value;
  return only && !other ? piecesIn(only) : collapsed(value.map(piecesIn));
}

function tidied(pieces: readonly Piece[]): Abstract {
  const kept: Piece[] = [];
  for (const piece of pieces) {
    const last = kept.at(-1);
    if (typeof piece === "string" && typeof last === "string")
      kept[kept.length - 1] = (last + piece).slice(0, MAX_PIECE_LENGTH);
    else if (piece !== "" && !(piece === UNKNOWN_ATOM && last === UNKNOWN_ATOM)) kept.push(piece);
  }
  const [only = "", other] = kept;
  if (other === undefined) return typeof only === "string" ? constant(only) : [only];
  const tail = kept.length > MAX_PIECES ? [UNKNOWN_ATOM, ...distinctInputs(kept.splice(MAX_PIECES))] : [];
  return [{ kind: "text", pieces: [...kept, ...tail] }];
}

/** Every text that some values can make, one after another. */
export function concatenated(parts: readonly Abstract[]): Abstract {
  let texts: Piece[][] = [[]];
  for (const part of parts) {
    // A value that is missing is nearly always tested for, and is not written into the text.
    const present = part.filter((atom) => atom.kind !== "constant" || atom.value !== null);
    const choices = present.length > 0 ? present.map(piecesIn) : [[UNKNOWN_ATOM]];
    const endings = texts.length * choices.length > MAX_TEXTS ? [collapsed(choices)] : choices;
    if (endings.length === 1) for (const text of texts) text.push(...(endings[0] ?? []));
    else texts = texts.flatMap((start) => endings.map((ending) => [...start, ...ending]));
  }
  return union(texts.map(tidied));
}

export const JOINED = "it is joined into a longer text";

/** Like `concatenated`, for code that does so at a place. */
export function joinedAt(at: Origin, parts: readonly Abstract[]): Abstract {
  const step = { source: at.source, span: at.span, label: JOINED };
  const noted = (input: Input) =>
    input.steps.some(({ label }) => label === JOINED)
      ? [input]
      : [{ ...input, steps: [...input.steps, step] }];
  return concatenated(parts.length > 1 ? parts.map((part) => withInputs(part, noted)) : parts);
}

/** A value with something else in the place of each of its inputs. */
export function withInputs(value: Abstract, replace: (input: Input) => Abstract): Abstract {
  return value.some(holdsInput) ? replacer(replace)(value) : value;
}

/** Does that for several values, which may share their parts. */
export function replacer(replace: (input: Input) => Abstract): (value: Abstract) => Abstract {
  const done = new Map<Atom, Abstract>();
  const all = (value: Abstract) => (value.some(holdsInput) ? each(value, one) : value);

  function one(atom: Atom): Abstract {
    const result = done.get(atom) ?? (holdsInput(atom) ? rebuilt(atom) : [atom]);
    done.set(atom, result);
    return result;
  }

  function rebuilt(atom: Atom): Abstract {
    switch (atom.kind) {
      case "input":
        return replace(atom);
      case "text":
        return concatenated(
          atom.pieces.map((piece) => (typeof piece === "string" ? constant(piece) : one(piece))),
        );
      case "list":
        return [{ ...atom, items: atom.items.map(all), rest: all(atom.rest) }];
      case "object": {
        const fields = new Map(Array.from(atom.fields, ([name, field]) => [name, all(field)]));
        return [{ ...atom, fields, spreads: all(atom.spreads), others: all(atom.others) }];
      }
      case "function":
        return [{ ...atom, self: all(atom.self ?? NEVER) }];
      case "foreign":
        return [{ ...atom, settings: all(atom.settings ?? NEVER) }];
      default:
        return [atom];
    }
  }
  return all;
}

export const withQuoting = (input: Input, languages: readonly Language[]): Input => ({
  ...input,
  quotedFor: [...new Set([...input.quotedFor, ...languages])].sort(),
});

export const EVERY_LANGUAGE: readonly Language[] = ["code", "shell", "sql"];

export const quoted = (value: Abstract, languages: readonly Language[]): Abstract =>
  withInputs(value, (input) => [withQuoting(input, languages)]);

export const parsed = (value: Abstract): Abstract =>
  withInputs(value, (input) => [{ ...input, isParsed: true }]);

/** The languages that a replacement quotes a text for. A backslash before a quotation mark is not enough for a shell. */
function quotingBy(sought: string, replacement: string | undefined): readonly Language[] {
  // /[^\w-]/g
  if (/^\/?(?:\[\^[\w\\.\-/ ]+\]|\\W)[+*]?(?:\/\w*g\w*)?$/.test(sought)) return EVERY_LANGUAGE;
  if (replacement === "'\\''" || replacement === `'"'"'`) return ["shell"];
  if (/^(?:''|""|``|\]\])$/.test(replacement ?? "")) return ["sql", "code"];
  if (!replacement?.startsWith("\\")) return [];
  return sought.includes("`") && sought.includes("$")
    ? EVERY_LANGUAGE
    : /["']/.test(sought)
      ? ["code", "sql"]
      : [];
}

/** A text after `replace`, which may quote it, or fill a template in. */
export function replaced(text: Abstract, sought: Abstract, replacement: Abstract, at: Origin): Abstract {
  const [[from = ""], [to]] = [stringsIn(sought), stringsIn(replacement)];
  if (replacement.some(holdsInput)) return joinedAt(at, [text, replacement]);
  return each(text, (atom) =>
    atom.kind === "constant" && to !== undefined && !from.startsWith("/")
      ? constant(
          String(atom.value).replace(from, () => to),
          atom.certainty,
        )
      : atom.kind === "constant"
        ? [{ ...atom, certainty: undefined }]
        : quoted([atom], quotingBy(from, to)),
  );
}

const PLACEHOLDER = /(\{[^{}]*\}|%(?:\(\w+\))?[sdr])/;

/** `template.format(…)` and `template % …`. `valueAt` takes a placeholder's name, or else its position. */
export function formatted(template: Abstract, valueAt: (key: string) => Abstract, at: Origin): Abstract {
  return each(template, (atom) => {
    const parts = stringsIn([atom])[0]?.split(PLACEHOLDER) ?? [];
    if (parts.length < 2) return joinedAt(at, [[atom], valueAt(ANY_ITEM)]);
    const filled = parts.map((part, index) => {
      if (index % 2 === 0) return constant(part);
      return part.endsWith("d")
        ? UNKNOWN
        : valueAt(/^(?:\{|%\()(\w+)/.exec(part)?.[1] ?? String((index - 1) / 2));
    });
    return joinedAt(at, filled);
  });
}
