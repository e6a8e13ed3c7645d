// What is left to cel-js: one function or operator at a time, on values whose types it checks exactly.
import { parse } from "@marcbachmann/cel-js/evaluator";
import { types } from "node:util";
import { isList } from "../../base/data.js";
import { memoized } from "../../base/memo.js";
import { EvaluationError, FatalError } from "./errors.js";

/** The names that CEL gives a value of its own. */
export const CONSTANTS: ReadonlySet<string> = new Set(
  "type int uint double bool string bytes list map null_type google".split(" "),
);

export const [TIMESTAMP, DURATION] = ["google.protobuf.Timestamp", "google.protobuf.Duration"];

const WRONG_TYPES = new Set<unknown>([
  "no_such_overload",
  "no_matching_overload",
  "unsupported_type",
  "invalid_list_element_type",
]);

export const constant = memoized((name: string): unknown => parse(name)());

/** Whether a value is one such as `int` or `type(x)`. cel-js does not export their class. */
export function isTypeValue(value: unknown): boolean {
  return typeof value === "object" && value?.constructor === (constant("int") as object).constructor;
}

/** `template` is one operation on the variables `a`, `b` and `c`, such as `a.split(b)`. */
export function standardOperation(template: string): (operands: readonly unknown[]) => unknown {
  let program: ReturnType<typeof parse> | undefined;
  return ([a, b, c]) => {
    try {
      return (program ??= parse(template))({
        a: ofThisRealm(a),
        b: ofThisRealm(b),
        c: ofThisRealm(c),
      }) as unknown;
    } catch (error) {
      // The library's own messages quote the values.
      throw WRONG_TYPES.has((error as { code?: unknown }).code)
        ? new FatalError("a value has the wrong type")
        : new EvaluationError("a value is out of range, or in the wrong form");
    }
  };
}

/** cel-js knows a value by its constructor. */
function ofThisRealm(value: unknown): unknown {
  if (typeof value !== "object") return value;
  if (isList(value)) return [...value];
  return types.isUint8Array(value) ? Buffer.from(value) : value;
}
