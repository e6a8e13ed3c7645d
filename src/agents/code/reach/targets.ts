/** Reads a sink's call once all its values are known: the text that decides it, and how that text is run. */
import type { Capability, Language } from "../../model.js";
import {
  type Abstract,
  type Input,
  flattened,
  listOf,
  NEVER,
  present,
  type Piece,
  stringsIn,
} from "./atoms.js";
import type { Fact } from "./facts.js";
import { positionalOf } from "./functions.js";
import { chained } from "./members.js";
import { KEYS, type Sink } from "./sinks.js";
import { concatenated, piecesIn } from "./text.js";
import { each, union } from "./union.js";

export type Pieces = readonly Piece[];

export interface Target {
  readonly capability: Capability;
  /** Each text that the command, query, code, path or URL may be. */
  readonly texts: readonly Pieces[];
  readonly isFragment?: boolean;
  /** The parts of it that a shell, a database or an interpreter reads. */
  readonly programs: readonly { readonly language: Language; readonly text: Pieces }[];
}

const textsIn = (value: Abstract): Pieces[] => present(value).map(piecesIn);

const settingsOf = ({ self }: Fact) =>
  flattened(self.map((atom) => (atom.kind === "foreign" && atom.settings) || NEVER));

export const isInput = (piece: Piece): piece is Input => typeof piece !== "string" && piece.kind === "input";

/** A named option, among the keywords or in an object. An input that stands for a whole object gives none. */
export function optionOf(fact: Fact, ...names: string[]): Abstract {
  const objects = flattened([...fact.args, fact.keywords ?? NEVER, settingsOf(fact)]).filter(
    ({ kind }) => kind === "object",
  );
  return fieldsOf(objects, names);
}

/** Only what is written counts, since an object that is not known in full could have any option. */
function fieldsOf(objects: Abstract, names: readonly string[]): Abstract {
  const found = each(objects, (atom) =>
    atom.kind === "object"
      ? union(
          names.map(
            (name) => atom.fields.get(name) ?? atom.members?.get(name) ?? fieldsOf(atom.spreads, [name]),
          ),
        )
      : NEVER,
  );
  return present(found);
}

function valueOf(fact: Fact, { argument, capability }: Sink): Abstract {
  if (argument === "this") return fact.self;
  if (argument === "all") return listOf(fact.args, fact.rest);
  const given =
    fact.args.at(argument) ??
    union([
      fact.rest ?? NEVER,
      fact.keywords ?? NEVER,
      argument > 0 ? (fact.args[0] ?? NEVER).filter(({ kind }) => kind === "object") : NEVER,
    ]);
  return union([given.filter(({ kind }) => kind !== "object"), fieldsOf(given, KEYS[capability])]);
}

const SHELL = /(?:^|[\\/])(?:(?:ba|z|da)?sh|cmd|powershell|pwsh)(?:\.exe)?$/i;
const INTERPRETER = /(?:^|[\\/])(?:osascript|python[\d.]*|node|ruby|perl|php|Rscript)(?:\.exe)?$/i;
const RUNS_NEXT = /^(?:-l?c|-e|\/c|-Command|--eval)$/i;

function processTarget(fact: Fact, sink: Sink): Target {
  const first = valueOf(fact, sink);
  const later = (sink.starts === "program" && fact.args[1]) || NEVER;
  const lists = later.filter(({ kind }) => kind !== "object" && kind !== "function");
  const line = lists.length > 0 ? chained([listOf([first]), lists]) : first;
  const texts = textsIn(line);
  const isOn = optionOf(fact, "shell").some((atom) => atom.kind !== "constant" || Boolean(atom.value));
  if (sink.starts === "shell" || isOn)
    return { capability: "exec", texts, programs: texts.map((text) => ({ language: "shell", text })) };

  // ["bash", "-c", script], or a script on standard input.
  const programs = line.flatMap((atom) => {
    const words = atom.kind === "list" ? [...atom.items, atom.rest] : [[atom]];
    const at = words.findIndex((word) => stringsIn(word).some((text) => RUNS_NEXT.test(text)));
    const isAlone = words
      .slice(1)
      .flat()
      .every((word) => stringsIn([word])[0]?.startsWith("-"));
    const language = languageOf(stringsIn(words.slice(0, at < 0 ? Number(isAlone) : at).flat()));
    const script = at < 0 ? optionOf(fact, "input") : (words[at + 1] ?? NEVER);
    return language ? textsIn(script).map((text) => ({ language, text })) : [];
  });
  return { capability: "exec", texts: [...texts, ...programs.map(({ text }) => [" ", ...text])], programs };
}

function languageOf(programs: readonly string[]): Language | undefined {
  if (programs.some((name) => SHELL.test(name))) return "shell";
  return programs.some((name) => INTERPRETER.test(name)) ? "code" : undefined;
}

function urlTarget(fact: Fact, sink: Sink): Target {
  const url = valueOf(fact, sink);
  const base = union([
    optionOf(fact, "baseURL", "base_url", "prefixUrl"),
    settingsOf(fact).filter(({ kind }) => kind !== "object"),
  ]);
  const isAbsolute = ([start]: Pieces) => typeof start === "string" && start.includes("://");
  if (base.length === 0) return { capability: "net", texts: textsIn(url), programs: [] };
  const texts = textsIn(url).flatMap((text) =>
    isAbsolute(text) ? [text] : textsIn(concatenated([base])).map((start) => [...start, "/", ...text]),
  );
  return { capability: "net", texts, programs: [] };
}

export function targetsOf(fact: Fact, sink: Sink): Target[] {
  const { capability, changes } = sink;
  if (capability === "exec") return [processTarget(fact, sink)];
  if (capability === "net") return [urlTarget(fact, sink)];
  const texts = textsIn(valueOf(fact, sink));
  const language = capability === "sql" ? "sql" : capability === "eval" ? "code" : undefined;
  const target = {
    capability,
    texts,
    isFragment: sink.isFragment,
    programs: language ? texts.map((text) => ({ language, text }) as const) : [],
  };
  if (typeof changes !== "object") return [target];

  // open(path, "w")
  const given = union([positionalOf(fact)[changes.modeAt] ?? NEVER, optionOf(fact, "mode")]);
  const modes = given.length > 0 ? given.map((atom) => stringsIn([atom])[0] ?? "r+") : ["r"];
  return [
    ...(modes.some((mode) => mode.includes("r")) ? [target] : []),
    ...(modes.some((mode) => /[wax+]/.test(mode)) ? [{ ...target, capability: "fs-write" as const }] : []),
  ];
}

/** The part of a URL that names its machine. It ends before the port, and is not seen past a part that is unknown. */
export function hostPartOf(url: Pieces): Pieces {
  const host: Piece[] = [];
  for (const [index, piece] of url.entries()) {
    if (typeof piece !== "string") {
      const last = host.at(-1);
      // What follows a base URL or a whole name is a path, though it lacks its slash.
      if (last !== undefined && (typeof last !== "string" || /\w$/.test(last))) break;
      host.push(piece);
      continue;
    }
    const start = index === 0 || piece.startsWith("://") ? piece.replace(/^\w*:\/\/(?:[^/@]*@)?/, "") : piece;
    if (piece.startsWith("://")) host.length = 0;
    const [name = ""] = start.split(/[/?#:]/, 1);
    if (name !== "") host.push(name);
    if (name !== start) break;
  }
  return host;
}
