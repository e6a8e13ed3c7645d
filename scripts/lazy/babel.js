// Stands for Babel's parser in the library. Loading it takes 40 ms, and most runs never need it.
import { createRequire } from "node:module";
import { join } from "node:path";

let babel;
export function parse(text, options) {
  babel ??= createRequire(join(import.meta.dirname, "index.js"))("@babel/parser");
  return babel.parse(text, options);
}
