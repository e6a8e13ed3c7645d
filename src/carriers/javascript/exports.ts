// What a file gives to other files, and the calls that it makes into them.
import { groupByKeys } from "../../base/group.js";
import type { Code, Imported } from "./fingerprint.js";
import { isCall } from "./functions.js";
import type { Program } from "./program.js";
import { type Ast, enclosing, parentOf, patternAround, propertyName } from "./syntax.js";

export interface Exported {
  readonly code: Code;
  /** What is passed on from other modules. */
  readonly imports: readonly Imported[];
}

/** One export. With no name, it may supply any. */
interface Export {
  readonly name?: string;
  readonly code?: Ast;
  readonly from?: { readonly module: string; readonly name?: string };
}

export class Exports {
  readonly #all: readonly Export[];
  readonly #byName: ReadonlyMap<string | undefined, readonly Export[]>;

  constructor(program: Program) {
    this.#all = program.scopes.nodes.flatMap((node) => exportAt(node, program) ?? []);
    this.#byName = groupByKeys(this.#all, ({ name }) => [name]);
  }

  /** "*" is the whole module, so the names count too. */
  named(wanted: string): Exported {
    const isWhole = wanted === "*";
    const found = isWhole ? this.#all : (this.#byName.get(wanted) ?? this.#byName.get(undefined) ?? []);
    return {
      code: found.flatMap(({ name, code }) => [(isWhole && name) || [], code ?? []].flat()),
      imports: found.flatMap(({ from }) => (from ? { module: from.module, name: from.name ?? wanted } : [])),
    };
  }
}

function exportAt(node: Ast, { scopes }: Program): Export | undefined {
  const nameIn = (key: Ast) => propertyName(key, false);
  switch (node.type) {
    case "ExportDefaultDeclaration":
      return { name: "default", code: node.declaration };
    case "TSExportAssignment":
      return { code: node.expression };
    case "ExportAllDeclaration": {
      const module = node.source.value;
      return node.exported
        ? { name: nameIn(node.exported), from: { module, name: "*" } }
        : { from: { module } };
    }
    case "ExportSpecifier": {
      const statement = parentOf(node);
      const source = statement?.type === "ExportNamedDeclaration" ? statement.source : undefined;
      const name = nameIn(node.exported);
      return source
        ? { name, from: { module: source.value, name: nameIn(node.local) } }
        : { name, code: node.local };
    }
    case "Identifier": {
      const variable = scopes.variableOf(node);
      // CommonJS has no list of exports, so each statement that may add one counts.
      if (!variable && /^(module|exports)$/.test(node.name))
        return { code: enclosing(node, ({ type }) => type.endsWith("Statement")) ?? node };
      if (variable?.declarations[0] !== node) return undefined;
      const declaration = parentOf(patternAround(node)) ?? node;
      const statement = enclosing(declaration, ({ type }) => type !== "VariableDeclaration");
      const isExported = statement?.type === "ExportNamedDeclaration" && "id" in declaration;
      return isExported && declaration.id === patternAround(node)
        ? { name: node.name, code: node }
        : undefined;
    }
    default:
      return undefined;
  }
}

export interface ImportedCall extends Imported {
  readonly args: Code;
}

export function importedCalls({ scopes, imports }: Program): ImportedCall[] {
  return scopes.nodes.filter(isCall).flatMap((call) => {
    const { module, names = [] } = imports.originOf(call.callee) ?? {};
    return module === undefined ? [] : { module, name: names.at(-1) ?? "default", args: call.arguments };
  });
}
