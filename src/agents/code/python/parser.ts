import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Parser, Node as Syntax } from "web-tree-sitter";
import { respell } from "./respell.js";

/** Set by the build: the path of the grammar, from the folder of the bundle that this code is in. */
declare const PYTHON_GRAMMAR: string;

let loading: Promise<Parser> | undefined;

async function load(): Promise<Parser> {
  const { Language, Parser } = await import("web-tree-sitter");
  await Parser.init();
  return new Parser().setLanguage(
    await Language.load(readFileSync(resolve(import.meta.dirname, PYTHON_GRAMMAR))),
  );
}

/** The one Python parser. It takes some 30 ms to load, so nothing asks for it before a Python file is met. */
export const pythonParser = () => (loading ??= load());

/** The tree of a text. If it has errors that are only the grammar's, it is that of the text respelt. */
export function parsePython(text: string, parser: Parser): Syntax | undefined {
  const root = parser.parse(text)?.rootNode;
  if (!root?.hasError) return root;
  const respelt = parser.parse(respell(text))?.rootNode;
  return respelt?.hasError === false ? respelt : root;
}
