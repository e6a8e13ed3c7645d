import fc from "fast-check";
import { expect } from "vitest";
import { RULES } from "../../rules/index.js";
import { Catalogue } from "../../src/check/catalogue.js";
import { lintSource } from "../../src/check/engine.js";
import { parseFile } from "../../src/base/source/parse.js";
import { applyEdits } from "../../src/base/source/patch.js";

const SPLINTERS = [
  "",
  " ",
  "\n",
  "\r\n",
  "\t",
  ":",
  ": ",
  "- ",
  ",",
  "[",
  "]",
  "{",
  "}",
  '"',
  "'",
  "#",
  "&a ",
  "*a",
  "<<: ",
  "? ",
  "|",
  ">",
  "!!int ",
  "---\n",
  "😀",
  "x",
  "no",
  "010",
  "1e3",
  "null",
  "\nprovisional: no\n",
  '"provisional": false,',
  "\n# aclint-disable-next-line AC201 -- why\n",
];

/** One of the texts, with a few splices at the edges of words. */
export function mutations(texts) {
  const splice = fc.tuple(
    fc.noBias(fc.nat()),
    fc.constantFrom(0, 0, 1, 1, 2, 9),
    fc.constantFrom(...SPLINTERS),
  );
  return fc
    .tuple(fc.constantFrom(...texts), fc.array(splice, { minLength: 1, maxLength: 3 }))
    .map(([text, splices]) =>
      splices.reduce((result, [at, removed, added]) => {
        const pieces = result.split(/\b|(?=\n)/);
        return pieces.toSpliced(at % pieces.length, removed, added).join("");
      }, text),
    );
}

/** Lints any text: every span must lie inside it, and every fix and suggestion must leave it readable, and a fix its data alone. */
export function expectSound(text, name) {
  const source = parseFile(text, name);
  const dataOf = (some) =>
    parseFile(some, name).documents.map(({ value }) => ({
      ...value,
      provisional: value?.provisional === true,
    }));
  const reports = lintSource(name, source, { catalogue: new Catalogue(RULES) });
  for (const { span, fix, suggestion } of reports) {
    expect(0 <= span.start && span.start <= span.end && span.end <= source.text.length).toBe(true);
    const edit = fix ?? suggestion?.edit;
    if (edit) expect(parseFile(applyEdits(source.text, [edit]), name).faults).toEqual([]);
    if (fix) expect(dataOf(applyEdits(source.text, [fix]))).toEqual(dataOf(source.text));
  }
  return reports;
}
