import type { Data } from "../../base/data.js";
import { isPlainObject } from "../../base/options/plain-data.js";
import { FatalError } from "./errors.js";
import { lookUp, ownField } from "./values.js";

/**
 * Whether `args.name` may mean a field of an argument that is itself called `args`. Released conditions
 * rely on that. The table refuses it, since a caller could leave out the real argument and offer this one.
 */
export type NestedArgs = "read" | "refuse";

/** The value of `args.name`, which reaches an argument whose name CEL reserves. */
export function argumentNamed(name: string, args: Data, nestedArgs: NestedArgs): unknown {
  const [argument, namesake] = [ownField(args, name), ownField(args, "args")];
  const field = isPlainObject(namesake) ? ownField(namesake, name) : undefined;
  if (nestedArgs === "read" && argument === undefined && namesake !== undefined)
    return lookUp(namesake, name);
  if (field === undefined) return argument;
  throw new FatalError('an argument that is itself called "args" has such a field, so this is ambiguous');
}
