import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Parser } from "web-tree-sitter";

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
