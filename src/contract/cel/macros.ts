import { EvaluationError, FatalError } from "./errors.js";
import { asBoolean } from "./values.js";

/** One of a macro's expressions, as a function of its variable. */
type Step = (item: unknown) => unknown;
type Macro = (items: readonly unknown[], steps: readonly Step[]) => unknown;

const passing = (items: readonly unknown[], test: Step | undefined) =>
  Array.from(items).filter((item) => asBoolean(test?.(item)));

export const MACROS: ReadonlyMap<string, Macro> = new Map<string, Macro>([
  ["all", (items, [test]) => settle(false, items, (item) => test?.(item))],
  ["exists", (items, [test]) => settle(true, items, (item) => test?.(item))],
  ["exists_one", (items, [test]) => passing(items, test).length === 1],
  ["filter", (items, [test]) => passing(items, test)],
  // With three arguments, the first expression filters.
  [
    "map",
    (items, [first, second]) =>
      Array.from(second ? passing(items, first) : items, (item) => (second ?? first)?.(item)),
  ],
]);

/**
 * `||` and `exists` if `decisive` is true, and otherwise `&&` and `all`. One decisive answer settles the
 * result even if another item has no answer, unless that item had the wrong type.
 */
export function settle<Item>(
  decisive: boolean,
  items: readonly Item[],
  test: (item: Item) => unknown,
): boolean {
  let failure: EvaluationError | undefined;
  for (const item of items) {
    try {
      if (asBoolean(test(item)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof EvaluationError) || error instanceof FatalError) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}
