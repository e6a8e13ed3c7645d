import { isList } from "../../base/data.js";
import { standardOperation } from "./standard.js";
import { kindOf } from "./values.js";

const ON_DOUBLES = {
  "+": (a: number, b: number) => a + b,
  "-": (a: number, b: number) => a - b,
  "*": (a: number, b: number) => a * b,
  "/": (a: number, b: number) => a / b,
  "%": (a: number, b: number) => a % b,
};

export type ArithmeticOperator = keyof typeof ON_DOUBLES;
export const ARITHMETIC_OPERATORS = Object.keys(ON_DOUBLES);

/** A JavaScript number is a double. CEL would not mix it with an int, but `qty * 2` has to work. */
export function arithmetic(operator: ArithmeticOperator): (left: unknown, right: unknown) => unknown {
  const [onDoubles, standard] = [ON_DOUBLES[operator], standardOperation(`a ${operator} b`)];
  return (left, right) => {
    const [kind, other] = [kindOf(left), kindOf(right)];
    if (kind === "a number" && other === kind && (typeof left === "number" || typeof right === "number")) {
      const result = onDoubles(Number(left), Number(right));
      // Refuses NaN.
      kindOf(result);
      return result;
    }
    return operator === "+" && isList(left) && isList(right) ? [...left, ...right] : standard([left, right]);
  };
}
