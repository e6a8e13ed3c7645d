import { parseScript } from "../../base/source/javascript/parser.js";
import { unreadable } from "../../base/source/node.js";
import { shorten } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import type { Wrappers } from "./imports.js";
import { readScript, type ScriptSource } from "./script.js";
import type { Ast } from "./syntax.js";

/** Babel objects to these in code that TypeScript compiles. */
const HARMLESS = /Decorator|Redeclaration|DuplicateExport/;

/** Reads a script where there is no ESLint to parse it. */
export function parseWithBabel(text: string, fileName: string, wrappers: Wrappers): ScriptSource {
  let file;
  try {
    file = parseScript(text, fileName, "estree");
  } catch (error) {
    return unparsed(text, error);
  }
  const mistake = file.errors?.find(({ reasonCode }) => !HARMLESS.test(reasonCode));
  if (mistake) return unparsed(text, mistake);
  const comments = (file.comments ?? []).map(({ value, start = 0, end = 0 }) => ({
    text: value,
    span: { start, end },
  }));
  return readScript(text, file.program as unknown as Ast, comments, wrappers);
}

function unparsed(text: string, error: unknown): ScriptSource {
  const start = Math.max(0, Math.min((error as { pos?: number }).pos ?? 0, text.trimEnd().length - 1));
  const cause = shorten(reasonOf(error).replace(/\.? \(\d+:\d+\)$/, ""));
  const message = `this file may hold a contract, and cannot be parsed: ${cause}`;
  return unreadable(text, [{ message, span: { start, end: start + 1 } }]);
}
