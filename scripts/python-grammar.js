import { copyFileSync } from "node:fs";

/** Its package has native parts, so users get this one file and not the package. */
export const PYTHON_GRAMMAR = "node_modules/tree-sitter-python/tree-sitter-python.wasm";

/** Copies the grammar into a build's folder, and gives what `licencesOf` needs to know of it. */
export function copyPythonGrammar(folder) {
  copyFileSync(PYTHON_GRAMMAR, `${folder}/tree-sitter-python.wasm`);
  return { metafile: { outputs: { grammar: { inputs: { [PYTHON_GRAMMAR]: {} } } } } };
}
