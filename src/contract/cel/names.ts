// The arguments that an expression names.
import type { ASTNode } from "@marcbachmann/cel-js";
import { MACROS } from "./macros.js";
import { childrenOf, literalText } from "./tree.js";

/** `undefined` stands for a name that is computed, as in `args[key]`. */
export function argumentsIn(node: ASTNode, locals: readonly string[] = []): (string | undefined)[] {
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
export function keySelectedBy(node: ASTNode): string | undefined {
  if (node.op === ".") return node.args[1];
  return node.op === "[]" ? literalText(node.args[1]) : undefined;
}
