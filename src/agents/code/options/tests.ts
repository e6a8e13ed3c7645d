/** Which tests in code decide what an agent gets, and which only keep the code from tripping. */
import type { Outcome } from "../../conditions.js";
import { branchesOf } from "../evaluate/branches.js";
import { withBudget } from "../evaluate/budget.js";
import { Solver } from "../evaluate/predicates.js";
import { codeAt, type Known, optionsOf, type Test, type Value } from "../evaluate/values.js";

const NEGATED = new Map([
  ["!==", "==="],
  ["!=", "=="],
  ["is not", "is"],
  ["not in", "in"],
]);

/** `!a` holds when `a` fails, so that `if (!a) return` and `if (a)` are one test. */
export function withoutNegation({ test, holds }: Outcome<Value>): Outcome<Value> {
  if (test.kind !== "opaque" || !test.operands) return { test, holds };
  const [operand] = test.operands;
  if (operand && (test.name === "!" || test.name === "not"))
    return withoutNegation({ test: operand, holds: !holds });
  const name = NEGATED.get(test.name);
  return name === undefined ? { test, holds } : { test: { ...test, name }, holds: !holds };
}

const STARTS_PROGRAM = /__name__|require\.main|import\.meta\.(?:main|url)|TYPE_CHECKING/;
const ASKS_FOR_TYPE =
  /^(?:catch|typeof|instanceof|isinstance|issubclass|hasattr|callable|isArray|is(?:class|function|coroutinefunction))$/;
const ASKS_IF_EMPTY = /^(?:!|not|length|size|len|keys|[<>]=?|[=!]==?|is|is not)$/;

const MAX_DEPTH = 5;

/** Whether a value only asks what type something has, or whether there are any tools at all. */
function isAboutShape(value: Value, depth: number): boolean {
  const isShape = (known: Known): boolean => {
    if (known.kind === "list" || known.kind === "function" || known.kind === "class") return true;
    if (known.kind === "literal") return false;
    if (known.kind === "dict") return known.source.mentionsTools(known.span) && !known.instanceOf;
    if (ASKS_FOR_TYPE.test(known.name) || /^(?:bind_?)?tools?$/i.test(known.name)) return true;
    const parts =
      known.kind === "call" ? known.args : (known.operands ?? (known.parent ? [known.parent] : []));
    return ASKS_IF_EMPTY.test(known.name) && parts.some((part) => isAboutShape(part, depth - 1));
  };
  if (depth === 0) return false;
  // `a && b` is `b` on the condition `a`, or else false.
  const isConjunction =
    depth === MAX_DEPTH &&
    optionsOf(value).some((known) => known.kind === "literal" && known.value === false);
  return branchesOf(value).some(
    ([known, met]) =>
      isShape(known) &&
      (!isConjunction ||
        new Solver()
          .waysOf(met)
          .flat()
          .every(({ test }) => isAboutShape(test.value, depth - 1))),
  );
}

/** Such a test says nothing of who gets a tool, and refactors add and drop many of them. */
function isIncidental(test: Test): boolean {
  const code = codeAt(test);
  return (code.length < 100 && STARTS_PROGRAM.test(code)) || isAboutShape(test.value, MAX_DEPTH);
}

const deciding = new WeakMap<Test, boolean>();

/** A test that takes more steps than this to look into is taken to decide something. */
const STEPS = 3000;

export function isDeciding(test: Test): boolean {
  if (!deciding.has(test)) {
    deciding.set(test, test.kind !== "guard");
    if (test.kind !== "guard") withBudget(STEPS, () => deciding.set(test, !isIncidental(test)));
  }
  return deciding.get(test) === true;
}
