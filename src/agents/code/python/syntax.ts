/** Reads tree-sitter's nodes. Each question crosses into WebAssembly, so these ask as few as they can. */
import type { Node as Syntax } from "web-tree-sitter";
import type { Span } from "../../../base/source/node.js";
import { assign, group, member, named, type Node, unary } from "../ir.js";

export const spanOf = (node: Syntax): Span => ({ start: node.startIndex, end: node.endIndex });

/** Comments and line continuations may stand between any two nodes. */
export const partsOf = (node: Syntax | null | undefined): Syntax[] =>
  node?.namedChildren.filter(({ type }) => type !== "comment" && type !== "line_continuation") ?? [];

/** The words and signs between a node's parts, such as `not in`. */
export const operatorOf = (node: Syntax): string =>
  node.children.flatMap((child) => (child.isNamed ? [] : child.type)).join(" ");

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "", "\r\n": "" };

/** Only the escapes that names and descriptions use. */
export const unescape = (text: string) =>
  text.replace(/\\(\r\n|[\nntr"'\\])/g, (_, escape: string) => ESCAPES[escape] ?? escape);

function moduleOf(node: Syntax, specifier: string, wanted?: string): Node {
  return { op: "import", ...spanOf(node), specifier, wanted };
}

/** `import a.b`, `import a.b as c` and `from a import b as c`. */
export function lowerImport(node: Syntax): Node {
  const names = partsOf(node);
  const from = node.type === "import_from_statement" ? names.shift()?.text : undefined;
  const parts = names.map((item) => {
    const span = spanOf(item);
    if (item.type === "wildcard_import") return unary("export-all", span, moduleOf(item, from ?? ""));
    const [path = "", alias] = item.text.split(/[\s\\]+as[\s\\]+/);
    const bind = (name: string, value: Node) => assign(named(span, name), value, "function");
    if (from !== undefined) return bind(alias ?? path, member(span, moduleOf(item, from, path), path));
    const [top = path, next] = path.split(".");
    return alias ? bind(alias, moduleOf(item, path)) : bind(top, moduleOf(item, top, next));
  });
  return group("sequence", spanOf(node), parts);
}

/** Where the first thing that the grammar could not place is. */
export function firstError(root: Syntax): number {
  let node = root;
  for (let child: Syntax | undefined = root; child; child = child.children.find((item) => item.hasError)) {
    node = child;
  }
  return node.startIndex;
}
