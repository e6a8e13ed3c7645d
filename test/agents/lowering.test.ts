import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { childrenOf } from "../../src/agents/code/ir.js";
import { lowerJavaScript } from "../../src/agents/code/javascript/lower.js";
import { lowerPython } from "../../src/agents/code/python/lower.js";
import { parsePython, pythonParser } from "../../src/agents/code/python/parser.js";
import { parseScript } from "../../src/base/source/javascript/parser.js";
import { JAVASCRIPT, programsOf, PYTHON, simplestOf, TYPESCRIPT } from "../support/nested-calls.js";
import { ROOT } from "../support/project.js";

const parser = await pythonParser();

function descendantsOf(roots, partsOf) {
  const all = new Set(roots);
  for (const node of all) for (const part of partsOf(node)) all.add(part);
  return [...all];
}

/** Python's type hints are kept beside the code, since they do not run with it. */
const hintsOf = (node) => (node.op === "function" ? node.code().annotations?.() : node.annotation) ?? [];

/** `require("a")` is lowered to an import, which stands on its string. */
const isRequire = ({ callee, arguments: given }) =>
  callee?.name === "require" && given.length === 1 && given[0].type === "StringLiteral";

function callsInScript(text, file) {
  const partsOf = (node) => Object.values(node).flatMap((part) => [part].flat().filter((one) => one?.type));
  return descendantsOf([parseScript(text, file).program], partsOf)
    .filter(({ type }) => /^(Call|OptionalCall|New|TaggedTemplate)Expression$/.test(type))
    .map((call) => (isRequire(call) ? ["import", call.arguments[0]] : ["call", call]));
}

/** `super()` and `super(A, self)` are lowered to the name `super`. */
const callsInPython = (text) =>
  parsePython(text, parser)
    .descendantsOfType("call")
    .map((call) => (/^super\([^(]*\)$/.test(call.text) ? ["name", call.firstChild] : ["call", call]))
    .map(([op, { startIndex: start, endIndex: end }]) => [op, { start, end }]);

/** Checks that no call is lost, and gives the number of calls. */
function expectTotal(text, file) {
  const isPython = file.endsWith(".py");
  const { body, errorAt } = isPython ? lowerPython(text, parser) : lowerJavaScript(text, file);
  expect(errorAt, `a syntax error in ${file}:\n${text}\n`).toBeUndefined();
  const keyOf = (op, { start, end }) => `${op} ${start} ${end}`;
  const nodes = descendantsOf(body, (node) => childrenOf(node).concat(hintsOf(node)));
  const lowered = new Set(nodes.map((node) => keyOf(node.op, node)));
  const calls = isPython ? callsInPython(text) : callsInScript(text, file);
  const lost = calls
    .filter(([op, span]) => !lowered.has(keyOf(op, span)))
    .map(([, { start, end }]) => `${text.slice(start, end)} at ${start}`);
  expect(lost, `${file}:\n${text}\n`).toEqual([]);
  return calls.length;
}

describe.each([
  ["a.js", JAVASCRIPT],
  ["a.ts", TYPESCRIPT],
  ["a.py", PYTHON],
])("lowering %s keeps every call", (file, forms) => {
  test.each(simplestOf(forms))("of %j", (text) => {
    expect(expectTotal(text, file)).toBeGreaterThan(0);
  });

  test("however the forms are nested", () => {
    fc.assert(
      fc.property(programsOf(forms), (text) => void expectTotal(text, file)),
      { numRuns: 300 },
    );
  });
});

const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => [name, readFileSync(join(ROOT, folder, name), "utf8")]);

const callsIn = (files) => files.reduce((sum, [name, text]) => sum + expectTotal(text, name), 0);

test("lowering keeps every call of aclint's own source", () => {
  expect(callsIn(filesIn("src", ".ts"))).toBeGreaterThan(5000);
});

test("lowering keeps every call of the Python in the pages of cases", () => {
  const files = [...filesIn("src", ".cases.md"), ...filesIn("test", ".cases.md")]
    .flatMap(([, page]) => [...page.matchAll(/^```\w+ (\S+\.py)\n([^]*?)^```$/gm)])
    .map(([, name, text]) => [name, text])
    // Some cases are about code that is broken.
    .filter(([, text]) => !parsePython(text, parser).hasError);
  expect(callsIn(files)).toBeGreaterThan(100);
});
