import type { ASTNode } from "@marcbachmann/cel-js";
import { argumentsIn, keySelectedBy } from "../../contract/cel/names.js";
import { literalText, nodesOf } from "../../contract/cel/tree.js";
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
  const named = expressions.flatMap((tree) => argumentsIn(tree));
  const sure = named.filter((name) => name !== undefined);
  return {
    arguments: named.includes(undefined) ? withLiterals(sure) : new Set(sure),
    fields: withLiterals(nodes.flatMap((node) => keySelectedBy(node) ?? [])),
  };
}
