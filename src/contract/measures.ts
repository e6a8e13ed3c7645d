import { isMap } from "../base/data.js";
import type { Constraint } from "./model.js";
import { normalise } from "./names.js";

/** A constraint with no bound limits nothing. */
export const hasBound = ({ minimum, maximum, allowed }: Constraint) =>
  (minimum ?? maximum ?? allowed) !== undefined;

/** An argument with a constraint's name is that constraint's measure, unless the call is given another. */
export function argumentsAsMeasures(
  args: unknown,
  constrained: ReadonlySet<string>,
  isGiven: (type: string) => boolean,
): [string, unknown][] {
  // The keys of a buffer would be all its indexes.
  if (constrained.size === 0 || !isMap(args) || ArrayBuffer.isView(args)) return [];
  return Object.keys(args)
    .filter((name) => {
      const type = normalise(name);
      return constrained.has(type) && !isGiven(type) && args[name] !== undefined;
    })
    .map((name) => [name, args[name]]);
}
