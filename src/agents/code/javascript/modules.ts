/** Lowers `import` and `export` to what CommonJS would write, so that both kinds of module are read alike. */
import type * as Babel from "@babel/types";
import type { Span } from "../../../base/source/node.js";
import { assign, group, member, named, type Node, unary } from "../ir.js";

export const spanOf = (node: Babel.Node): Span => ({ start: node.start ?? 0, end: node.end ?? 0 });

const textOf = (name: Babel.Identifier | Babel.StringLiteral) => ("name" in name ? name.name : name.value);

export const moduleOf = (source: Babel.StringLiteral): Node => ({
  op: "import",
  ...spanOf(source),
  specifier: source.value,
});

export const exported = (span: Span, name: string, value: Node) =>
  assign(member(span, named(span, "exports"), name), value, "outer");

export function lowerImport({ source, specifiers }: Babel.ImportDeclaration): Node[] {
  const module = moduleOf(source);
  return specifiers.map((specifier) => {
    const span = spanOf(specifier.local);
    const key = specifier.type === "ImportSpecifier" ? textOf(specifier.imported) : "default";
    const value = specifier.type === "ImportNamespaceSpecifier" ? module : member(span, module, key);
    return assign(named(span, specifier.local.name), value, "block");
  });
}

export const lowerExportAll = (node: Babel.ExportAllDeclaration) =>
  unary("export-all", spanOf(node), moduleOf(node.source));

/** `export { a as b }`, with or without a `from`. */
export function lowerExportList(node: Babel.ExportNamedDeclaration): Node {
  const module = node.source && moduleOf(node.source);
  const parts = node.specifiers.flatMap((specifier) => {
    const span = spanOf(specifier.exported);
    const name = textOf(specifier.exported);
    if (specifier.type !== "ExportSpecifier") return module ? exported(span, name, module) : [];
    const local = textOf(specifier.local);
    return exported(span, name, module ? member(span, module, local) : named(span, local));
  });
  return group("sequence", spanOf(node), parts);
}
