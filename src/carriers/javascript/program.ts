import { Aliases } from "./aliases.js";
import { Functions } from "./functions.js";
import { Imports, type Wrappers } from "./imports.js";
import { Mutations } from "./mutations.js";
import { Scopes } from "./scopes.js";
import type { Ast } from "./syntax.js";

/** One file of code, and what its own text says about its names. */
export interface Program {
  readonly text: string;
  readonly tree: Ast;
  readonly scopes: Scopes;
  readonly imports: Imports;
  readonly functions: Functions;
  readonly mutations: Mutations;
}

export function analyse(text: string, tree: Ast, wrappers: Wrappers): Program {
  const scopes = new Scopes(tree);
  const imports = new Imports(scopes, wrappers);
  const functions = new Functions(scopes);
  const mutations = new Mutations(scopes, new Aliases(tree, scopes, imports, functions));
  return { text, tree, scopes, imports, functions, mutations };
}
