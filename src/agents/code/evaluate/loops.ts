/** Runs a loop once for each element that can be told apart. */
import { childrenOf, type LoopNode } from "../ir.js";
import { withElement } from "./branches.js";
import { BRIEF, PATIENT, tentatively } from "./budget.js";
import { MUTATING } from "./builtins.js";
import type { Interpreter } from "./functions.js";
import { setField, turnsOver } from "./members.js";
import { type Frame, inBlock, lookup } from "./run.js";
import { along, atHand, defer, force, listOf, NOTHING, opaque, running, spreadOf } from "./values.js";
import type { Deferred, List, Site, Value } from "./values.js";

export function evaluateLoop(interpreter: Interpreter, frame: Frame, node: LoopNode, site: Site): Value {
  const source = interpreter.evaluate(frame, node.source);
  const value = frame.run.attempt(PATIENT, site, [source], () =>
    runTurns(interpreter, frame, node, source, site),
  );
  if (value.kind === "deferred") for (const list of listsChangedBy(frame, node)) finishFor(list, value);
  return value;
}

function listsChangedBy({ scope }: Frame, loop: LoopNode): Set<List> {
  const [nodes, lists] = [[loop.body], new Set<List>()];
  for (const node of nodes) {
    for (const child of childrenOf(node)) nodes.push(child);
    if (node.op !== "member" || node.object.op !== "name" || node.key.op !== "literal") continue;
    const changed = MUTATING.test(String(node.key.value)) ? lookup(scope, node.object.name) : undefined;
    for (const known of atHand(changed ?? NOTHING)) if (known.kind === "list") lists.add(known);
  }
  return lists;
}

/** Whoever reads a list finishes the loop that was cut short while filling it. */
function finishFor({ items }: List, loop: Deferred): void {
  const start = items.length + 1;
  const rest = () => {
    force(loop);
    return listOf(items.slice(start));
  };
  items.push(spreadOf(defer(rest)));
}

/** Each turn has variables of its own, so that a name from one row never meets the flags of another. */
function runTurns(interpreter: Interpreter, frame: Frame, node: LoopNode, source: Value, site: Site): Value {
  const list = () => turnsOver(source, site);
  const again = () => runTurns(interpreter, frame, node, source, site);
  const elements = frame.source.mentionsTools(node) ? list() : tentatively(BRIEF, list);
  if (elements) frame.run.watch(site, source, elements.length, again);
  else
    frame.run.postpone(
      site,
      [source],
      defer(() => runTurns(interpreter, frame, node, listOf(list()), site)),
    );
  const turns = (elements ?? [opaque(site)]).map((element) => {
    const inner = inBlock(frame);
    const turn = (one: Value) => {
      interpreter.declare(inner, node.target, one);
      const value = interpreter.evaluate(inner, node.body);
      return listOf([node.body.op === "spread" ? spreadOf(value) : value]);
    };
    // A `continue` is a condition only of the rest of its own turn.
    return { variables: inner.scope.variables, items: along(running.path, () => withElement(element, turn)) };
  });
  // In Python, what a `for` statement assigns outlives it.
  for (const { variables } of frame.source.isPython && node.body.op === "sequence" ? turns : []) {
    for (const [name, { value, key }] of variables.fields) {
      if (node.target.op !== "name" || name !== node.target.name)
        setField(frame.scope.variables, name, value, key);
    }
  }
  return listOf(turns.map(({ items }) => spreadOf(items)));
}
