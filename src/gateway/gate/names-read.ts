import type { ASTNode } from "@marcbachmann/cel-js";
import { MACROS } from "../../contract/cel/macros.js";
import { childrenOf, literalText, nodesOf } from "../../contract/cel/tree.js";
import { lookalikeFinder } from "../protocol/json.js";

/** In `order.total`, the argument is `order` and the field is `total`. */
export interface NamesRead {
  readonly arguments: ReadonlySet<string>;
  readonly fields: ReadonlySet<string>;
}

/** The names that these expressions read, or may. */
export function namesRead(expressions: readonly ASTNode[]): NamesRead {
  const nodes = expressions.flatMap(nodesOf);
  const literals = nodes.flatMap((node) => literalText(node) ?? []);
  // Any string may be a key, as in `"total" in order`. None may excuse a lookalike of a sure name.
  const withLiterals = (names: readonly string[]) => {
    const lookalikeOf = lookalikeFinder(names);
    return new Set([...names, ...literals.filter((text) => !lookalikeOf(text))]);
  };
  const named = expressions.flatMap((tree) => argumentsIn(tree, []));
  const sure = named.filter((name) => name !== undefined);
  return {
    arguments: named.includes(undefined) ? withLiterals(sure) : new Set(sure),
    fields: withLiterals(nodes.flatMap((node) => keySelectedBy(node) ?? [])),
  };
}

/** `undefined` stands for a name that is computed, as in `args[key]`. */
function argumentsIn(node: ASTNode, locals: readonly string[]): (string | undefined)[] {
  if (node.op === "id") return locals.includes(node.args) ? [] : [node.args];
  const children = childrenOf(node);
  const [first, second] = children;
  // paths.all(path, …) and cel.bind(path, …, …), where `path` is no argument.
  if (node.op === "rcall" && second?.op === "id" && (MACROS.has(node.args[0]) || node.args[0] === "bind")) {
    const bodyStart = node.args[0] === "bind" ? 3 : 2;
    return children.flatMap((child, index) =>
      child === second ? [] : argumentsIn(child, index < bodyStart ? locals : [...locals, second.args]),
    );
  }
  const names = children.flatMap((child) => argumentsIn(child, locals));
  // args.type and args["type"], which are the argument `type`.
  const selectsFromArgs =
    (node.op === "." || node.op === "[]") && first?.op === "id" && first.args === "args";
  return selectsFromArgs && !locals.includes("args") ? [...names, keySelectedBy(node)] : names;
}

/** `total`, for `order.total` or `order["total"]`. */
function keySelectedBy(node: ASTNode): string | undefined {
  if (node.op === ".") return node.args[1];
  return node.op === "[]" ? literalText(node.args[1]) : undefined;
}
