import fc from "fast-check";
import { expect, test } from "vitest";
import { compileExpression, constantAnswerOf } from "../../src/contract/condition.js";

const pick = fc.constantFrom;
const comparison = fc
  .tuple(
    pick("a", "a", "a", "args.a", "b"),
    pick("<", "<=", ">", ">=", "==", "!="),
    pick("-1", "0", "1", "1.5", "a"),
  )
  .map((parts) => parts.join(" "));
const { condition } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 3 },
    comparison,
    pick("true", "false", "a in []", "a in [0, 1]", "has(args.b)"),
    tie("condition").map((inner) => `!(${inner})`),
    fc.tuple(tie("condition"), pick("&&", "||"), tie("condition")).map((parts) => `(${parts.join(" ")})`),
  ),
}));
const VALUES = [-2, -1, -0.5, 0, 0.5, 1, 1.25, 1.5, 2];
const CALLS = VALUES.flatMap((a) => VALUES.map((b) => ({ a, b })));

test("a test that is called constant gives that answer for every call", () => {
  let constants = 0;
  fc.assert(
    fc.property(condition, (source) => {
      const value = constantAnswerOf(source);
      if (value === undefined) return;
      constants++;
      const program = compileExpression(source, "test");
      expect(CALLS.filter((args) => program(args).value !== value)).toEqual([]);
    }),
    { numRuns: 1000 },
  );
  expect(constants).toBeGreaterThan(100);
});
