/** Follows branches and loops, and joins the states in which they end. */
import { type BranchNode, childrenOf, type LoopNode, type Node } from "../ir.js";
import { type Abstract, listOf, NEVER, present, UNKNOWN } from "./atoms.js";
import { passedIf, withChecks } from "./checks.js";
import { isCheck, isToolName, negated, stored, truthOf } from "./decide.js";
import type { Frame, Interpreter } from "./frame.js";
import { ANY_ITEM, memberOf, turnsOf } from "./members.js";
import { Scope } from "./scope.js";
import { union } from "./union.js";

/** Runs each branch from the same state, and gives the value of each. */
function fork(frame: Frame, branches: readonly (() => Abstract)[]): Abstract[] {
  const [{ ending }, values] = [frame, [] as Abstract[]];
  const [start, end] = [{ ...ending }, { hasJumped: true, hasThrown: true, checked: ending.checked }];
  frame.journal.fork(
    branches.map((branch) => () => {
      Object.assign(ending, start);
      values.push(branch());
      end.hasJumped &&= ending.hasJumped;
      end.hasThrown &&= ending.hasThrown;
      if (!ending.hasJumped) end.checked = union([end.checked, ending.checked]);
      return !ending.hasThrown;
    }),
  );
  Object.assign(ending, start, end);
  return values;
}

/** `if order not in ORDERS: order = "asc"`. */
function replaces(side: Node, test: Node): boolean {
  if (side.op === "block" || side.op === "sequence") return side.parts.some((part) => replaces(part, test));
  if (side.op !== "assign" || side.target.op !== "name" || side.value.op !== "literal") return false;
  const { name } = side.target;
  const uses = (node: Node): boolean =>
    node.op === "name" ? node.name === name : childrenOf(node).some(uses);
  return uses(test);
}

export function evaluateBranch(
  interpreter: Interpreter,
  frame: Frame,
  { test, consequent, alternate }: BranchNode,
): Abstract {
  const outcome = interpreter.evaluate(frame, test);
  const truth = truthOf(outcome);
  // `a && name === "wipe"` may be false for another reason, but is true only for this tool.
  const isOwn = frame.dispatch && outcome.some((atom) => isToolName(atom) && truthOf([atom]));
  const jumps = new Map<boolean, boolean>();
  const side = (holds: boolean) => () => {
    const facts = (holds && isOwn && frame.dispatch.facts) || frame.facts;
    const passed = passedIf(outcome, holds);
    const inner =
      facts === frame.facts && passed.length === 0
        ? frame
        : { ...frame, facts, checkedHere: [...frame.checkedHere, ...passed] };
    const node = holds ? consequent : alternate;
    const value = withChecks(interpreter.evaluate(inner, node), passed);
    jumps.set(!holds, frame.ending.hasJumped || replaces(node, test));
    return value;
  };
  if (truth === undefined) {
    const [ifTrue = NEVER, ifFalse = NEVER] = fork(frame, [side(true), side(false)]);
    // `isKnown ? null : "unknown table"` is as good as the test itself.
    const truths = [ifTrue, ifFalse].map(truthOf).join();
    const checks = truths === "true,false" ? outcome : truths === "false,true" ? negated(outcome) : NEVER;
    const value = union([ifTrue, ifFalse, checks.filter(isCheck)]);
    // Once one side has left, or has replaced what was tested, what follows runs only on the other's outcome.
    for (const [holds, hasOtherLeft] of jumps)
      if (hasOtherLeft) frame.ending.checked = union([frame.ending.checked, passedIf(outcome, holds)]);
    return value;
  }
  const { hasJumped } = frame.ending;
  const value = side(truth)();
  frame.ending.isDead ||= frame.ending.hasJumped && !hasJumped;
  return value;
}

export function evaluateLoop(
  interpreter: Interpreter,
  frame: Frame,
  { target, source, body }: LoopNode,
): Abstract {
  const all = turnsOf(interpreter.evaluate(frame, source), frame.source.isPython);
  // Objects take a turn each, so that a name from one row never meets the function of another.
  const isApart = (turn: Abstract) =>
    !frame.program.isExhausted && turn.some(({ kind }) => kind === "object" || kind === "list");
  const [apart, together] = [all.filter(isApart), union(all.filter((turn) => !isApart(turn)))];
  const turns = together.length > 0 ? [...apart, together] : apart.length > 0 ? apart : [UNKNOWN];
  const values = turns.flatMap((turn) => {
    const inner = { ...frame, scope: new Scope(frame.scope, "block") };
    const once = () => {
      interpreter.bind(inner, target, stored(turn), "block");
      const value = interpreter.evaluate(inner, body);
      return body.op === "spread" ? memberOf(value, ANY_ITEM) : value;
    };
    return fork(frame, [once, () => NEVER]);
  });
  return listOf([], present(union(values)));
}
