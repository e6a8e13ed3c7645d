import { groupByKeys } from "../../base/group.js";
import { type Node, type Span, UNKNOWN } from "../../base/source/node.js";
import { type ContractUse, contractUses } from "./contracts.js";
import { type ContractPath, pathIn } from "./enforcer-calls.js";
import type { Evaluator } from "./evaluator.js";
import type { Code } from "./fingerprint.js";
import type { Program } from "./program.js";
import { type Ast, parentOf, spanOf, unwrapped } from "./syntax.js";

/** One place where a program takes something as a contract. Unlike a document, that may be wholly unknown. */
export interface Slot extends Pick<ContractUse, "holder" | "isEnforced"> {
  readonly span: Span;
  /** What is taken: a value, or a file. There is neither if the file's path is unknown. */
  readonly node?: Node;
  readonly path?: ContractPath;
  /** Whether `node` is a contract that is written out here. An unknown one is checked where it is written. */
  readonly isDocument?: boolean;
  /** The code that chooses this slot, among others of the same holder. */
  readonly conditions: Code;
}

type Placed = Omit<Slot, "conditions"> & { readonly expression: Ast };

export function slotsOf(program: Program, evaluator: Evaluator): Slot[] {
  const taken = new Set<Ast>();

  function take({ expression: written, shape, ...use }: ContractUse): Placed[] {
    const expression = unwrapped(written);
    const inner = (part: Ast) => take({ ...use, shape, expression: part });
    // One expression can be marked twice: `const a: AgentContract = defineContract(…)`.
    if (taken.has(expression)) return [];
    taken.add(expression);
    if (expression.type === "ConditionalExpression")
      return [...inner(expression.consequent), ...inner(expression.alternate)];
    const given = program.imports.returnedArgument(expression);
    if (given) return inner(given);

    const slot = { ...use, expression, span: spanOf(expression) };
    if (shape === "path") return [{ ...slot, path: pathIn(expression, program, evaluator) }];
    const node = evaluator.evaluate(expression);
    const holding = (value: Node, holder = use.holder) => ({
      ...slot,
      holder,
      node: value,
      isDocument: value.entries !== undefined,
    });
    if (shape === "many" && node.items) return node.items.map((item) => holding(item));
    if (shape === "many" && node.entries)
      return Array.from(node.entries, ([key, entry]) => holding(entry.node, `${use.holder}.${key}`));
    const isTemplate = expression.type === "TaggedTemplateExpression" && node.value !== UNKNOWN;
    return [{ ...holding(node), ...(isTemplate && { isDocument: true }) }];
  }

  const byHolder = groupByKeys(contractUses(program).flatMap(take), ({ holder }) => [holder]);
  return [...byHolder.values()].flatMap(withConditions);
}

/** Gives the slots of one holder their conditions. A branch that all of them are in chooses nothing. */
function withConditions(slots: readonly Placed[]): Slot[] {
  const placed = slots.map(({ expression, ...slot }) => ({ slot, branches: branchesAround(expression) }));
  const within = groupByKeys(placed, ({ branches }) => branches);
  const isChoice = (branch: Ast) => within.get(branch)?.length !== slots.length;
  // With the count, a slot is seen to change when another, which overrode it, goes.
  const count = [...within.keys()].some(isChoice) ? [`one of ${slots.length}`] : [];
  return placed.map(({ slot, branches }) => ({
    ...slot,
    conditions: [...count, ...branches.filter(isChoice).flatMap(conditionOf)],
  }));
}

function branchesAround(expression: Ast): Ast[] {
  const branches: Ast[] = [];
  for (let node: Ast | undefined = expression; node; node = parentOf(node))
    if (conditionOf(node).length > 0) branches.push(node);
  return branches;
}

/** What decides whether a node runs, if it is a branch of its parent. */
function conditionOf(node: Ast): Code {
  const parent = parentOf(node);
  switch (parent?.type) {
    case "ConditionalExpression":
    case "IfStatement":
      return parent.test === node ? [] : [parent.consequent === node ? "if" : "else", parent.test];
    case "LogicalExpression":
      return parent.right === node ? [parent.operator, parent.left] : [];
    case "SwitchStatement":
      return node.type === "SwitchCase" ? [parent.discriminant, node.test ?? "default"] : [];
    default:
      return node.type === "CatchClause" ? ["catch"] : [];
  }
}
