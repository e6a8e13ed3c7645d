import type { Data } from "../../base/data.js";
import { isPlainObject } from "../../base/options/plain-data.js";
import { FatalError } from "./errors.js";
import { lookUp, ownField } from "./values.js";

/**
 * Whether `args.name` may mean a field of an argument that is itself called `args`. Callers of `gate` and
 * `decide` rely on that. A tool call refuses it, since a model could leave out the real argument and offer this one.
 */
export type NestedArgs = "read" | "refuse";

/** The value of `args.name`, which reaches an argument whose name CEL reserves. */
export function argumentNamed(name: string, args: Data, nestedArgs: NestedArgs): unknown {
  const argument = ownField(args, name);
  const calledArgs = ownField(args, "args");
  const field = isPlainObject(calledArgs) ? ownField(calledArgs, name) : undefined;
  if (nestedArgs === "read" && argument === undefined && calledArgs !== undefined)
    return lookUp(calledArgs, name);
  if (field === undefined) return argument;
  throw new FatalError(
    'the name is ambiguous, since an argument called "args" has such a field; a contract that means that field must say args.args.NAME',
  );
}
