// What an unquoted YAML scalar means. The `yaml` package's own 1.1 schema is not PyYAML's, which existing
// contracts were written for: it also takes `y` for true and `1e3` for a number.
import { printableJson } from "../text/escape.js";

type Reading = string | number | boolean | null;

const spellings = (value: Reading, ...words: string[]) =>
  words.flatMap((word) => {
    const capitalised = word.replace(/[a-z]/, (letter) => letter.toUpperCase());
    return [word, capitalised, word.toUpperCase()].map((spelling) => [spelling, value] as const);
  });

const WORDS_1_2 = new Map<string, Reading>([
  ...spellings(null, "", "~", "null"),
  ...spellings(true, "true"),
  ...spellings(false, "false"),
  ...spellings(Infinity, ".inf", "+.inf"),
  ...spellings(-Infinity, "-.inf"),
  ...[".nan", ".NaN", ".NAN"].map((word) => [word, NaN] as const),
]);
const WORDS_1_1 = new Map([...WORDS_1_2, ...spellings(true, "yes", "on"), ...spellings(false, "no", "off")]);

const NUMBERS_1_1: readonly (readonly [RegExp, (digits: string) => number])[] = [
  [/^[-+]?0[0-7_]+$/, (digits) => parseInt(digits, 8)],
  [/^[-+]?(?:0|[1-9][\d_]*|0b_*[01][01_]*|0x_*[\da-fA-F][\da-fA-F_]*)$/, Number],
  [/^(?:[-+]?\d[\d_]*\.|\.\d)[\d_]*(?:[eE][-+]\d+)?$/, Number],
  [
    /^[-+]?(?:[1-9][\d_]*(?::[0-5]?\d)+|\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/,
    (digits) => digits.split(":").reduce((total, part) => total * 60 + Number(part), 0),
  ],
];
const NUMBER_1_2 = /^(?:0o[0-7]+|0x[\da-fA-F]+|[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?)$/;

/** A quick test that rules out most text before the slower patterns above are tried. */
export function couldBeTyped(text: string): boolean {
  return text.length <= 5 || /^[-+.\d]/.test(text);
}

export function readAsYaml11(text: string): Reading {
  const word = WORDS_1_1.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  const convert = NUMBERS_1_1.find(([pattern]) => pattern.test(text))?.[1];
  return convert ? convert(text.replace(/^[-+]|_/g, "")) * (text.startsWith("-") ? -1 : 1) : text;
}

export function readAsYaml12(text: string): Reading {
  const word = WORDS_1_2.get(text);
  if (word !== undefined) return word;
  return NUMBER_1_2.test(text) ? Number(text) : text;
}

/** Text as YAML. It is quoted, as JSON would, unless every reader takes it for the same text. */
export function yamlScalar(text: string): string {
  const isPlain =
    /^[a-z_][\w.-]*(?::[\w.-]+)*$/i.test(text) && !/^(?:y|n|yes|no|on|off|true|false|null)$/i.test(text);
  return isPlain ? text : printableJson(JSON.stringify(text));
}
