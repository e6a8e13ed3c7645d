import { asMap } from "../../contract/fields.js";
import { isList } from "../../base/data.js";

/** `settings.aclint` in the ESLint configuration: a team's own wrappers around ours. */
export interface Settings {
  /** Functions whose first argument is a contract. */
  readonly functions: readonly string[];
  /** Tags of templates that hold a contract in YAML. */
  readonly tags: readonly string[];
}

export function settingsOf(shared: Readonly<Record<string, unknown>>): Settings {
  const { functions = [], tags = [], ...others } = asMap(shared.aclint);
  const isNames = (value: unknown): value is string[] =>
    isList(value) && value.every((name) => typeof name === "string");
  if (isNames(functions) && isNames(tags) && Object.keys(others).length === 0) return { functions, tags };
  throw new Error('settings.aclint takes "functions" and "tags", each a list of names');
}
