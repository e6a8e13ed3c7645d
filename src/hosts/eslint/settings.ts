import type { Wrappers } from "../../carriers/index.js";
import { asMap } from "../../contract/fields.js";
import { isList } from "../../base/data.js";

/** `settings.aclint` in the ESLint configuration. */
export function wrappersIn(shared: Readonly<Record<string, unknown>>): Wrappers {
  const { functions = [], tags = [], ...others } = asMap(shared.aclint);
  const isNames = (value: unknown): value is string[] =>
    isList(value) && value.every((name) => typeof name === "string");
  if (isNames(functions) && isNames(tags) && Object.keys(others).length === 0) return { functions, tags };
  throw new Error('settings.aclint takes "functions" and "tags", each a list of names');
}
