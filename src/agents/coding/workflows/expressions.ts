/** Works out a workflow's expressions, as far as the workflow itself gives their values. */
import { NAMES_A_SECRET } from "../../redact.js";
import { digestOf } from "../digest.js";
import type { Setting } from "../setting.js";

/** By how an expression names each: `env.A`, `inputs.b`, `secrets.C`, `matrix.d`. */
export interface Values {
  readonly values: ReadonlyMap<string, Setting>;
}

/** Stands for a workflow's expression or a shell's variable, whose value is not known. */
export const UNKNOWN = /‹[^›]*›/g;
export const unknownOf = (code: string) => `‹${code.replace(/[^\w.-]+/g, "_").replace(/^_|_$/g, "")}›`;

export const EXPRESSION = /\$\{\{(.*?)\}\}/gs;
const REFERENCE = /\b(?:env|inputs|secrets|matrix)\.[\w-]+/g;
/** Values can be made of each other, and so double at each level. */
const MAX_LENGTH = 200_000;

/** Puts in the values that the workflow itself gives. Other expressions stay. */
export function expanded(setting: Setting, { values }: Values): Setting {
  if (typeof setting.value !== "string") return setting;
  const textOf = (reference: string) => values.get(reference.toLowerCase())?.text;
  let room = MAX_LENGTH;
  const within = (text: string | undefined) =>
    text !== undefined && (room -= text.length) >= 0 ? text : undefined;
  const text = setting.value.replace(
    EXPRESSION,
    (whole, code: string) =>
      within(textOf(code.trim())) ??
      whole.replace(REFERENCE, (reference) => {
        const value = within(textOf(reference));
        return value === undefined
          ? reference
          : value.includes("${{")
            ? value.replace(EXPRESSION, "$1")
            : `'${value}'`;
      }),
  );
  return setting.with(text);
}

/** A value may end up in a rule, which is printed. So a password that is written out becomes its digest. */
const hidden = (name: string, value: Setting) =>
  NAMES_A_SECRET.test(name) && value.text !== "" && !/\$\{\{|^(?:true|false|\d+)$/.test(value.text)
    ? value.with(unknownOf(digestOf(value.text)))
    : value;

/** Adds the entries of a map, such as `env`. */
export function withValues<Context extends Values>(
  context: Context,
  prefix: string,
  entries: readonly (readonly [string, Setting])[],
): Context {
  const added = entries.map(
    ([name, value]) => [`${prefix}.${name}`.toLowerCase(), expanded(hidden(name, value), context)] as const,
  );
  return { ...context, values: new Map([...context.values, ...added]) };
}

/** Makes each expression one word. One that chooses between flags or rules stands for all of them. */
export const withoutExpressions = (text: string) =>
  text.replace(EXPRESSION, (_, code: string) => {
    const chosen = Array.from(
      code.matchAll(/(?:^|&&|\|\||format\()\s*'([^']+)'(?!\s*[=!]=)/g),
      ([, value]) => value,
    );
    return chosen.length > 0 && !/\bsecrets\./.test(code) ? chosen.join(" ") : unknownOf(code);
  });
