// Finds tests whose answer does not depend on the call, by trying enough calls to be sure.
import type { ASTNode } from "@marcbachmann/cel-js";
import type { Data } from "../../base/data.js";
import { childrenOf, isArgument, literalText, nodesOf, numberIn, print } from "./tree.js";

/** Each sample is tried on the whole expression, so the cost is the square of this. */
const MAX_LITERALS = 100;

/**
 * Arguments that stand for every call: if the test answers them all alike, it is constant. Nothing if there
 * is no such list.
 */
export function samplesFor(tree: ASTNode): Data[] | undefined {
  const compared = comparisonsIn(tree);
  const [first, ...others] = compared?.operands.filter(isArgument).map(print) ?? [];
  if (compared && first !== undefined && others.every((name) => name === first)) {
    const literals = compared.operands.filter((node) => !isArgument(node));
    const path = first.replace(/^args\./, "").split(".");
    const values = first === "args" ? undefined : valuesAround(literals, compared.ordered);
    if (values)
      return values.map((value) => path.reduceRight((inner, key) => ({ [key]: inner }), value) as Data);
  }
  // Reading a missing argument is an error, so a test that answers a call with none has read none. Only
  // through `args` can it ask what is missing.
  const nodes = nodesOf(tree);
  if (nodes.some(({ op, args }) => op === "id" && args === "args")) return undefined;
  // Nested macros multiply even over literals, and the linter must stay quick on any contract.
  return nodes.filter(({ op }) => op === "call" || op === "rcall").length > 1 ? undefined : [{}];
}

/** All that is compared, if the test is only comparisons joined by `&&`, `||` and `!`. */
function comparisonsIn(tree: ASTNode): { operands: ASTNode[]; ordered: boolean } | undefined {
  const [tests, operands] = [[tree], [] as ASTNode[]];
  let ordered = false;
  for (const test of tests) {
    const children = childrenOf(test);
    const [item, list] = children;
    const orders = /^[<>]=?$/.test(test.op);
    ordered ||= orders;
    if (test.op === "&&" || test.op === "||" || test.op === "!_") tests.push(...children);
    else if (orders || test.op === "==" || test.op === "!=") operands.push(...children);
    else if (test.op === "in" && item && list?.op === "list") operands.push(item, ...list.args);
    else return undefined;
  }
  return { operands, ordered };
}

/** Each literal, and a value from each gap between them and beyond. */
function valuesAround(literals: readonly ASTNode[], ordered: boolean): unknown[] | undefined {
  if (literals.length > MAX_LITERALS) return undefined;
  const numbers = literals.flatMap((node) => numberIn(node) ?? []).sort((a, b) => a - b);
  if (numbers.length === literals.length) {
    const bounds = [-Number.MAX_VALUE, ...numbers, Number.MAX_VALUE];
    return bounds.flatMap((bound, index) => [bound, bound / 2 + (bounds[index + 1] ?? bound) / 2]);
  }
  const texts = literals.flatMap((node) => literalText(node) ?? []);
  return texts.length === literals.length && !ordered ? [...texts, `${texts.join("")} and more`] : undefined;
}
