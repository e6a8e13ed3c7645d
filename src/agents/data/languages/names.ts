/** Reads the name of a declared tool. */
import type { Span } from "../../../base/source/node.js";
import type { Code } from "./code.js";
import type { Declaration } from "./sdks.js";

/** `Name:`, `name =`, `functionName:`, and Rust's `const NAME: &str =`. */
const LABEL = /(?:[nN]ame|functionName)\s*[:=]\s*|const NAME\b[^=]{0,40}=\s*/y;
/** A conversion before a string, as in `openai.String("…")` and `Cow::Borrowed("…")`. */
const CONVERSION = /[\w.:]*(?:String|Borrowed|from|nameof)\(\s*/y;
/** An identifier that is no local, and no field such as `tool.Name`. */
const PUBLIC = /^(?!Name$)[A-Z]\w*/;
/** Only text of this form is taken for a name and printed, as other text may be a secret. */
const NAME = /^[\w.-]{1,64}$/;
/** The most tokens between an annotation and the name of what it annotates. */
const MAX_TOKENS = 100;

export function nameOf(code: Code, { end }: Span, { name: source }: Declaration): string | undefined {
  const opener = source === "annotated" ? end : end - 1;
  const args = code.matchAt(opener, /[({]/y) ? code.partsAt(opener) : [];
  const [labelled] = args.flatMap(({ start }) => {
    const label = code.matchAt(start, LABEL);
    return label ? start + label.length : [];
  });
  if (labelled !== undefined || source === undefined) return valueAt(code, labelled);
  if (source === "annotated") return annotatedAt(code, end);
  return valueAt(
    code,
    source === "builder" ? (args[0]?.start ?? builderNameAt(code, opener)) : args[source]?.start,
  );
}

/** A string, also through a constant of the file. Or else a public identifier, as a local one may be renamed freely. */
function valueAt(code: Code, offset: number | undefined): string | undefined {
  if (offset === undefined) return undefined;
  const at = offset + (code.matchAt(offset, CONVERSION)?.length ?? 0);
  const identifier = code
    .matchAt(at, /\w+(?:(?:\.|::)\w+)*/y)
    ?.split(/\W+/)
    .at(-1);
  const name =
    identifier === undefined
      ? code.stringAt(at)
      : (code.constants.get(identifier) ?? PUBLIC.exec(identifier)?.[0]);
  return name !== undefined && NAME.test(name) ? name : undefined;
}

/** Where the argument of `.name(…)` starts, in the chain of calls after the one that opens here. */
function builderNameAt(code: Code, opener: number): number | undefined {
  for (let at = code.after(opener); ;) {
    const call = code.matchAt(at, /\s*\.\w+\(\s*/y);
    if (call === undefined) return undefined;
    if (call.includes(".name(")) return at + call.length;
    at = code.after(at + call.trimEnd().length - 1);
  }
}

/** The name of the next function or struct, past other annotations, modifiers and the type of its result. */
function annotatedAt(code: Code, from: number): string | undefined {
  for (let [at, count] = [from, 0]; count < MAX_TOKENS; count++) {
    const name = code.matchAt(at, /(?<=\b(?:fn|struct) )\w+|(?!pub\()\w+(?=(?:<[\w, ]*>)?\()/y);
    if (name) return name;
    // The first form is another annotation: `@Blocking`, or `, Description` in a C# list.
    const token = code.matchAt(at, /[,@]\s*[\w.]+|\w+|\s+/y);
    at = token ? at + token.length : code.after(at);
  }
  return undefined;
}
